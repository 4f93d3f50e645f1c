static volatile int sink;

static int twice(int x) {
  return 2 * x;
}

static int negate(int x) {
  return -x;
}

static int (*volatile operations[])(int) = {twice, twice, twice, negate};

void never_called(void) {
  sink = 1;
}

static void hot(int i, int divisor) {
  if (i % 4 == 0 || i > 1000)
    sink = 100 / divisor;
  switch (i % 10) {
  case 1:
    sink = operations[i / 10 % 4](i);
    break;
  case 20:
    never_called();
  }
}

int main(void) {
  for (int i = 0; i < 200; i++)
    hot(i, i < 40 ? 3 : -7);
  return 0;
}
