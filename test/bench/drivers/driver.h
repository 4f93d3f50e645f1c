/* What every driver shares. A driver is run as `driver INPUT ROUNDS`, does its work ROUNDS times,
 * and prints results that must be the same in every build. */
#ifndef BENCH_DRIVER_H
#define BENCH_DRIVER_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static inline void require(bool ok, const char *what) {
  if (!ok) {
    fprintf(stderr, "failed: %s\n", what);
    exit(1);
  }
}

static inline char *allocate(size_t size) {
  char *block = (char *)calloc(size, 1);
  require(block, "out of memory");
  return block;
}

/* Takes a word at a time, so that hashing stays a small part of the measured time. */
static inline unsigned long long digest(unsigned long long hash, const void *data, size_t size) {
  const unsigned char *bytes = (const unsigned char *)data;
  uint64_t word;
  for (; size >= sizeof word; size -= sizeof word, bytes += sizeof word) {
    memcpy(&word, bytes, sizeof word);
    hash = (hash ^ word ^ (hash >> 29)) * 0x100000001b3;
  }
  while (size--)
    hash = (hash ^ *bytes++) * 0x100000001b3;
  return hash;
}

/* One round. A zero byte follows the input. */
static void work(const char *input, size_t size);

static inline int drive(int argc, char **argv) {
  require(argc == 3, "usage: driver INPUT ROUNDS");
  FILE *file = fopen(argv[1], "rb");
  require(file && fseek(file, 0, SEEK_END) == 0, argv[1]);
  long size = ftell(file);
  require(size >= 0 && fseek(file, 0, SEEK_SET) == 0, argv[1]);
  char *input = allocate((size_t)size + 1);
  require(fread(input, 1, size, file) == (size_t)size, argv[1]);
  fclose(file);
  for (long rounds = strtol(argv[2], 0, 10); rounds > 0; rounds--)
    work(input, size);
  free(input);
  return 0;
}

#endif
