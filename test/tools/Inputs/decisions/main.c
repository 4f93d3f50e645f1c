#include <stdlib.h>

enum { SIZE = 1000 };

int scale(int value);
int values[SIZE];
volatile unsigned divisor = 8;
volatile unsigned sink;

__attribute__((noinline)) static void keep(int value) {
  sink = value;
}

int main(void) {
  for (int round = 0; round < 100; round++) {
    for (int i = 0; i < SIZE; i++)
      values[i] += scale(i);
    for (int i = 0; i < SIZE / 2; i++)
      keep(values[i] / divisor);
  }
  if (sink == 1)
    keep(rand());
  return 0;
}
