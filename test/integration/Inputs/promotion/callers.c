extern unsigned (*volatile to_wide)(unsigned);
extern unsigned (*volatile to_forced)(unsigned);
extern unsigned (*volatile to_careful)(unsigned);

static volatile unsigned sink;

__attribute__((flatten)) int main(void) {
  unsigned sum = 0;
  for (unsigned i = 0; i < 1000; i++) {
    sink = to_wide(i);
    sink = to_forced(i);
    sum += to_careful(i);
  }
  return sum != 500500;
}
