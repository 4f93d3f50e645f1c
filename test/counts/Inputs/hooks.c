// A dominant argument, in a function that a clone would be noticed in.
#ifndef FRAME
#define FRAME 100
#endif
long entries;
volatile int three = 3;

__attribute__((no_instrument_function)) void __cyg_profile_func_enter(void *self, void *from) {
  entries += self != from;
}
__attribute__((no_instrument_function)) void __cyg_profile_func_exit(void *self, void *from) {
  entries -= self == from;
}

__attribute__((noinline)) long weigh(int factor) {
  volatile char buffer[FRAME];
  long sum = 0;
  for (int i = 0; i < 100; i++)
    sum += (buffer[i] = (char)i) * factor;
  return sum;
}

int main(void) {
  long sum = 0;
  for (int i = 0; i < 1000; i++)
    sum += weigh(three);
  return sum != 14850000 || (entries != 0 && entries != 1001);
}
