// A child of vfork borrows its parent's thread. When it is the first to enter an image, the shard
// must stay that thread's after the child has gone.
// RUN: %{cc} -DLIBRARY -fPIC -shared %s -o %t.so %{shared}
// RUN: %{plain-cc} %s -o %t %t.so
// RUN: %t && %{check}
#include "Inputs/test.h"

void run(long times);

#ifdef LIBRARY
// CHECK: {{^}}work invoke=10000005{{$}}
COUNTED(work);

void run(long times) {
  repeat(work, times);
}
#else
static void *second(void *unused) {
  run(5000000);
  return unused;
}

static void *first(void *unused) {
  // NOLINTBEGIN(*-unsafe-functions, clang-analyzer-*fork)
  if (vfork() == 0) {
    run(5);
    _exit(0);
  }
  // NOLINTEND(*-unsafe-functions, clang-analyzer-*fork)
  expect_children_succeed();
  pthread_t thread = start_thread(second, NULL);
  run(5000000);
  join_thread(thread);
  return unused;
}

int main(void) {
  join_thread(start_thread(first, NULL));
}
#endif
