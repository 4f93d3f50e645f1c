/* An audio chain. One helper calls every stage, but each of its callers always has the same one. */
#include "kernel.h"

enum { SAMPLES = 4096 };

typedef struct stage {
  int (*process)(struct stage *, int);
  int amount, memory;
} stage;

static int gain(stage *s, int x) {
  return x * s->amount >> 8;
}
static int offset(stage *s, int x) {
  return x + s->amount;
}
static int clip(stage *s, int x) {
  return x > s->amount ? s->amount : x;
}
static int smooth(stage *s, int x) {
  return s->memory = (s->memory + x) >> 1;
}
static int crush(stage *s, int x) {
  return x & ~s->amount;
}
static int meter(stage *s, int x) {
  s->memory |= x;
  return x;
}

stage chain[] = {{offset, 40, 0}, {gain, 300, 0}, {clip, 30000, 0},
                 {smooth, 0, 0},  {crush, 3, 0},  {meter, 0, 0}};

static int apply(stage *s, int x) {
  return s->process(s, x);
}

static uint64_t kernel(int passes, int shape) {
  static int samples[SAMPLES];
  for (int i = 0; i < SAMPLES; i++)
    samples[i] = (int)below(shape ? 20000 : 12000);
  uint64_t sum = 0;
  for (int block = 0; block < passes * 1000; block++)
    for (int i = 0; i < SAMPLES; i++) {
      int x = apply(&chain[0], samples[i]);
      x = apply(&chain[1], x);
      x = apply(&chain[2], x);
      x = apply(&chain[3], x);
      x = apply(&chain[4], x);
      sum += apply(&chain[5], x);
    }
  return sum;
}
