/* The program whose feedback is stored here. README.md says how it was run. */
int cell;
static volatile int seven = 7;

__attribute__((noinline)) static void set(int value) {
  cell = value;
}

void (*volatile setter)(int) = set;

volatile double factor = 0.5, product;

int main(void) {
  int sum = 0;
  for (int i = 0; i < 1000; i++) {
    if (i % 4 == 0)
      set(i);
    sum += i / seven;
    product = factor * i;
  }
  setter(sum);
  return 0;
}
