// Cases keep their full width, and falling into one does not count for it.
// RUN: %same_counts %t %clang %s
// RUN: FileCheck %s < %t.counts
#include <stdio.h>

// The cleanup of `local` adds a switch of Clang's own at -O2, which is no site.
// CHECK: cleanup switch {{.*}} default=4 0=1 1=1 2=1{{$}}
// CHECK-NOT: cleanup switch
int cleanup(int x) {
  int n = 0;
  switch (x) {
  case 0:
  case 1:
    n++;
  case 2: {
    volatile int local = x;
    if (local)
      return n;
    break;
  }
  }
  return n + 1;
}

// CHECK: ranges switch {{.*}} default=3 1=1 2=1 -500=1 3=1{{$}}
int ranges(int x) {
  switch (x) {
  case -500 ... - 1:
    return 1;
  case 1 ... 2:
    return 2;
  case 3 ... 100:
    return 3;
  default:
    return 4;
  }
}

int run(const char *code) {
  static void *const labels[] = {&&one, &&two, &&end};
  int n = 0;
  // CHECK: run compgoto [[#@LINE+1]]:3 [[#ONE:@LINE+2]]=1 [[#TWO:@LINE+6]]=0 [[#END:@LINE+12]]=0
  goto *labels[*code++];
one:
  n++;
  // CHECK: run compgoto [[#@LINE+1]]:3 [[#ONE]]=0 [[#TWO]]=2 [[#END]]=1
  goto *labels[*code++];
two:
  n += 2;
  if (n > 4)
    goto one;
  // CHECK: run compgoto [[#@LINE+1]]:3 [[#ONE]]=1 [[#TWO]]=0 [[#END]]=0
  goto *labels[*code++];
end:
  return n;
}

// CHECK: wide switch {{.*}} default=1 1=0 4294967297=2 18446744073709551615=1{{$}}
int wide(unsigned long long x) {
  switch (x) {
  case 1:
    return 1;
  case 0x100000001:
    return 2;
  case ~0ULL:
    return 3;
  default:
    return 4;
  }
}

int main(void) {
  int n = run("\0\1\0\1\2") + wide(0x100000001) + wide(0x100000001) + wide(~0ULL) + wide(7);
  const int inputs[] = {-7, 0, 1, 2, 50, 101, -501};
  for (int i = 0; i < 7; i++)
    n += cleanup(i) + ranges(inputs[i]);
  printf("%d\n", n);
  return 0;
}
