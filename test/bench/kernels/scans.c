/* Splits a log into fields and lines, and finds how much of each line repeats the one before. */
#include "kernel.h"

enum { SIZE = 1 << 18 };

static size_t shared_start(const char *a, const char *b, size_t limit) {
  size_t length = 0;
  while (length < limit && a[length] == b[length])
    length++;
  return length;
}

static uint64_t split(const char *at, const char *end) {
  uint64_t sum = 0;
  for (const char *before = at, *line = at; at < end; at++) {
    while (at < end && *at != ',' && *at != '\n')
      at++;
    sum = sum * 3 + (uint64_t)(at - line);
    if (at < end && *at == '\n') {
      sum += shared_start(before, line, (size_t)(at - line));
      before = line;
      line = at + 1;
    }
  }
  return sum;
}

static uint64_t kernel(int passes, int shape) {
  static char text[SIZE];
  for (uint32_t i = 0, column = 0; i < SIZE; i++, column++) {
    text[i] = (char)(below(shape ? 30 : 20) ? 'a' + column % 26 : ',');
    if (column > 40 && below(30) == 0) {
      text[i] = '\n';
      column = -1U;
    }
  }
  uint64_t sum = 0;
  for (int pass = 0; pass < passes * 60; pass++)
    sum += split(text + pass % 64, text + SIZE);
  return sum;
}
