// A counter's update between the program's own exclusive load and store would make the store fail
// for ever. At -O0 the two are in different functions.
// RUN: %{cc} --create=%t.fb %s -o %t && qemu-aarch64 %t
// RUN: %{cc} --create=%t.fb -O0 %s -o %t && qemu-aarch64 %t
// RUN: %counts %t.fb | FileCheck %s
// CHECK: raise_to invoke=200

static long load(long *word) {
  long value;
  __asm__ volatile("ldxr %0, [%1]" : "=r"(value) : "r"(word) : "memory");
  return value;
}

static int store_fails(long *word, long value) {
  int status;
  __asm__ volatile("stxr %w0, %1, [%2]" : "=&r"(status) : "r"(value), "r"(word) : "memory");
  return status;
}

// Returns 0 if the store never succeeds.
__attribute__((noinline)) int raise_to(long *word, long least) {
  for (int tries = 0; tries < 1000; tries++) {
    if (load(word) >= least)
      return 1;
    if (!store_fails(word, least))
      return 1;
  }
  return 0;
}

int main(void) {
  long word = 0;
  for (long i = 2; i < 102; i++)
    if (!raise_to(&word, i / 2))
      return 1;
  return word != 50;
}
