/* One of each thing that the exports and the report show. Tests name these lines by number. */
#include <stdlib.h>

static volatile unsigned sink;

static int interpret(const char *code) {
  static void *const labels[] = {&&add, &&stop};
  int sum = 0;
  goto *labels[*code++ - '0'];
add:
  sum++;
  goto *labels[*code++ - '0'];
stop:
  return sum;
}

static int factorial(int n) {
  return n ? n * factorial(n - 1) : 1;
}

static int is_odd(int n);

static int is_even(int n) {
  return n ? is_odd(n - 1) : 1;
}

static int is_odd(int n) {
  return n ? is_even(n - 1) : 0;
}

static int (*volatile tests[])(int) = {is_even, is_even, is_even, factorial};

static void classify(int i) {
  if (i % 10 < 7) {
    sink += 1;
  } else if (i > 1000) {
    sink += 2;
  }
  switch (i % 5) {
  case 0:
    sink += 3;
    break;
  case 9:
    sink += 4;
    break;
  default:
    sink += 100 / (i < 90 ? 4 : 5);
  }
}

static void toss(unsigned rounds) {
  unsigned state = 1;
  while (rounds--) {
    state = state * 1664525 + 1013904223;
    if (state >> 31)
      sink = state;
    for (unsigned i = 0; i < 3; i++)
      sink += i;
  }
}

static int compare(const void *left, const void *right) {
  return *(const int *)left - *(const int *)right;
}

void never_called(void) {
  sink = 0;
}

static void finish(int status) {
  if (status == 0)
    exit(0);
}

int main(int argc, char **argv) {
  int pair[] = {2, 1};
  qsort(pair, 2, sizeof *pair, compare);
  sink = compare(pair, pair + 1);
  for (int i = 0; i < 100; i++) {
    classify(i);
    sink += tests[i % 4](6);
  }
  sink += interpret("0001");
  toss(argc > 1 ? strtoul(argv[1], NULL, 10) : 10);
  finish(0);
  sink = 5;
  return 1;
}
