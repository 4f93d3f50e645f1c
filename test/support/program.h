// What the programs of the differential test and the transformations' tests share.
#ifndef TEST_PROGRAM_H
#define TEST_PROGRAM_H

#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define APART __attribute__((noinline))

static uint32_t random_state = 1;
static uint64_t digest;

// A repeatable number from 0 to `limit` - 1, for a limit of up to 65536.
static inline uint32_t below(uint32_t limit) {
  random_state = random_state * 1664525 + 1013904223;
  return (random_state >> 16) * limit >> 16;
}

static inline void note(uint64_t value) {
  digest = (digest ^ digest >> 29 ^ value) * 1000003;
}

static inline void note_bytes(const void *bytes, size_t size) {
  for (size_t i = 0; i < size; i++)
    note(((const unsigned char *)bytes)[i]);
}

// Prints a digest of all that was noted since the last report.
static inline void report(const char *label) {
  printf("%s %016llx\n", label, (unsigned long long)digest);
  digest = 0;
}

#endif
