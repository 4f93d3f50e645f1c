/* What every kernel shares. Its input is three numbers: a seed, how many passes to make, and 0 or 1
 * to choose between two shapes of data. A pass takes about 20 ms. */
#ifndef BENCH_KERNEL_H
#define BENCH_KERNEL_H

#include "../drivers/driver.h"

static uint64_t random_state;

static inline uint32_t below(uint32_t limit) {
  random_state = random_state * 6364136223846793005U + 1442695040888963407U;
  return (random_state >> 32) * limit >> 32;
}

/* Stands for a value that a real program would read from its settings. */
static inline uint32_t setting(uint32_t value) {
  volatile uint32_t stored = value;
  return stored;
}

/* Returns a checksum of its results. */
static uint64_t kernel(int passes, int shape);

static void work(const char *input, size_t size) {
  char *rest;
  random_state = strtoull(input, &rest, 10);
  int passes = (int)strtol(rest, &rest, 10), shape = (int)strtol(rest, &rest, 10);
  require(rest < input + size && passes > 0, "input: SEED PASSES SHAPE");
  printf("%llx\n", (unsigned long long)kernel(passes, shape));
}

int main(int argc, char **argv) {
  return drive(argc, argv);
}

#endif
