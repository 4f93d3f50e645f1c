/* Stands for a code generator: MANY(F) is F(1000) F(1001) ... F(1777), 512 in all. */
#ifndef BENCH_MANY_H
#define BENCH_MANY_H

#include "kernel.h"

#define MANY_8(F, n) F(n##0) F(n##1) F(n##2) F(n##3) F(n##4) F(n##5) F(n##6) F(n##7)
#define MANY_32(F, a, b, c, d) MANY_8(F, a) MANY_8(F, b) MANY_8(F, c) MANY_8(F, d)
#define MANY_64(F, n) MANY_32(F, n##0, n##1, n##2, n##3) MANY_32(F, n##4, n##5, n##6, n##7)
#define MANY_256(F, a, b, c, d) MANY_64(F, a) MANY_64(F, b) MANY_64(F, c) MANY_64(F, d)
#define MANY(F) MANY_256(F, 10, 11, 12, 13) MANY_256(F, 14, 15, 16, 17)
enum { MANY_COUNT = 512 };

/* A few hundred bytes of code. */
#define DESCRIBE(n, fields)                                                                        \
  do {                                                                                             \
    fprintf(stderr, "message %d: from %u to %u, %u bytes\n", n, (fields)[0], (fields)[1],          \
            (fields)[2] * (n));                                                                    \
    fprintf(stderr, "flags %x, window %u, age %u\n", (fields)[3] & (n), (fields)[4] / (n),         \
            (fields)[5] % (n));                                                                    \
    fprintf(stderr, "sequence %u of %u, check %x\n", (fields)[6] + (n), (fields)[7] / 10,          \
            (fields)[0] ^ (n));                                                                    \
  } while (0)

typedef unsigned (*handler)(const unsigned *fields);

/* Calls the handlers in a shuffled order that repeats, as the steps of a protocol do. */
static inline uint64_t serve(handler *handlers, int requests, unsigned largest) {
  unsigned fields[8] = {0};
  for (uint32_t i = 1; i < MANY_COUNT; i++) {
    uint32_t other = below(i + 1);
    handler moved = handlers[i];
    handlers[i] = handlers[other];
    handlers[other] = moved;
  }
  uint64_t sum = 0;
  for (int request = 0; request < requests; request++) {
    fields[request & 7] = below(largest);
    for (int i = 0; i < MANY_COUNT; i++)
      sum += handlers[i](fields);
  }
  return sum;
}

#endif
