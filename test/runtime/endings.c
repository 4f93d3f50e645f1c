// However a process ends, all its counts up to then are in the file. The seven runs add up.
// RUN: %{cc} %s -o %t %{shared}
// RUN: ulimit -c 0
// RUN: %t _exit && %t quick_exit && %t exec
// RUN: not --crash %t abort && not --crash %t segfault
// RUN: not --crash %t term && not --crash %t kill
// RUN: %{check}
// RUN: ls %t.fb | count 1
//
// The frames that were in flight are off by at most one each, and never negative.
// RUN: %counts --edges %t.fb | not grep -E '=(-|[0-9]{5})'
#include "Inputs/test.h"

#include <signal.h>
#include <string.h>

// CHECK-DAG: {{^}}target invoke=7000{{$}}
// CHECK-DAG: repeat icall {{.*}} total=7000 target=7000{{$}}
// CHECK-DAG: repeat loop {{.*}} zero=0 positive=7 back=6993 iterate=7000 out=7 exit=7{{$}}
COUNTED(target);

// CHECK-DAG: divide value {{.*}} kind=divisor total=700 3=630 5=70{{$}}
NOINLINE int divide(int a, int b) {
  return a / b;
}

static void end(const char *how) {
  if (strcmp(how, "_exit") == 0)
    _exit(0);
  if (strcmp(how, "quick_exit") == 0)
    quick_exit(0);
  if (strcmp(how, "exec") == 0)
    execlp("true", "true", (char *)NULL);
  if (strcmp(how, "abort") == 0)
    abort();
  if (strcmp(how, "segfault") == 0) {
    volatile int *volatile nowhere = NULL;
    *nowhere = 0; // NOLINT(clang-analyzer-core.NullDereference)
  }
  raise(strcmp(how, "term") == 0 ? SIGTERM : SIGKILL);
}

// CHECK-DAG: main invoke={{[67]$}}
int main(int argc, char **argv) {
  repeat(target, 1000);
  static volatile int sum;
  for (int i = 0; i < 100; i++)
    sum += divide(argc, i % 10 ? 3 : 5);
  end(argv[1]);
  return 1;
}
