// Children that come and go reuse each other's shards, even while other threads start and end.
// RUN: %{cc} %s -o %t %{shared}
// RUN: %t && %{check}
// RUN: %python %S/Inputs/shards.py %t.fb --at-most 8
#include "Inputs/test.h"

#include <stdatomic.h>

static atomic_bool done;

// CHECK-DAG: {{^}}in_child invoke=3000{{$}}
COUNTED(in_child);

static void *nothing(void *unused) {
  return unused;
}

static void *churn(void *unused) {
  while (!done)
    join_thread(start_thread(nothing, NULL));
  return unused;
}

int main(void) {
  pthread_t thread = start_thread(churn, NULL);
  for (int i = 0; i < 300; i++) {
    if (fork() == 0) {
      repeat(in_child, 10);
      _exit(0);
    }
    expect_children_succeed();
  }
  done = 1;
  join_thread(thread);
}
