// REQUIRES: root
// A server gives up its rights and its view of the file system, and then starts its workers.
// RUN: %{cc} %s -o %t %{static}
// RUN: mkdir %t.jail
// RUN: %t %t.jail 2>&1 | count 0
// RUN: %{check} && rm -r %t.fb
//
// A setuid program ignores the environment.
// RUN: %{plain-cc} %S/Inputs/restrict.c -o %t.restrict
// RUN: env INSTR_FEEDBACK=%t.chosen %t.restrict setuid %t %t.jail
// RUN: %{check} && test ! -e %t.chosen
#include "Inputs/test.h"

// CHECK: {{^}}work invoke=8000000{{$}}
COUNTED(work);

static void *serve(void *unused) {
  repeat(work, 1000000);
  return unused;
}

int main(int argc, char **argv) {
  EXPECT(argc == 2);
  EXPECT(chroot(argv[1]) == 0 && chdir("/") == 0 && setuid(65534) == 0);
  fork();
  fork();
  pthread_t thread = start_thread(serve, NULL);
  serve(NULL);
  join_thread(thread);
  expect_children_succeed();
}
