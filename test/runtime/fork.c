// What came before a fork counts once. The children run at the same time, so any two that shared
// a shard would lose counts.
// RUN: %{cc} %s -o %t %{shared}
// RUN: %t fork && %{check} && rm -r %t.fb
// RUN: %t _Fork && %{check} && rm -r %t.fb
// RUN: %t thread && %{check} && rm -r %t.fb
//
// A kernel that cannot wipe a page on fork.
// RUN: %{plain-cc} %S/Inputs/restrict.c -o %t.restrict
// RUN: %t.restrict no-madvise %t _Fork && %{check} && rm -r %t.fb
//
// Without locks on blocks, their recorded owners keep processes apart, and let the next run in.
// RUN: %t.restrict no-block-locks %t fork && %{check}
// RUN: %t.restrict no-block-locks %t fork
// RUN: %python %S/Inputs/shards.py %t.fb --at-most 5 && rm -r %t.fb
//
// RUN: %{cc} %s -o %t -static %{static}
// RUN: %t fork && %{check}
#include "Inputs/test.h"

#include <string.h>

// CHECK-DAG: {{^}}before invoke=1000{{$}}
COUNTED(before);
// CHECK-DAG: {{^}}after invoke=15000000{{$}}
COUNTED(after);
// CHECK-DAG: repeat icall {{.*}} total=15001000 after=15000000 before=1000{{$}}

// CHECK-DAG: spawn invoke=1{{$}}
// CHECK-DAG: main invoke=1{{$}}
static void *spawn(void *how) {
  repeat(before, 1000);
  for (int i = 0; i < 4; i++) {
    if ((strcmp(how, "_Fork") == 0 ? _Fork() : fork()) == 0) {
      repeat(after, 3000000);
      _exit(0);
    }
  }
  repeat(after, 3000000);
  expect_children_succeed();
  return NULL;
}

int main(int argc, char **argv) {
  EXPECT(argc == 2);
  if (strcmp(argv[1], "thread") == 0)
    join_thread(start_thread(spawn, argv[1]));
  else
    spawn(argv[1]);
}
