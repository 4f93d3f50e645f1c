// A daemon leaves its folder and closes every descriptor. It then fills the numbers again with a
// file of its own, which the runtime must leave alone.
// RUN: %{cc} %s -o %t %{shared}
// RUN: mkdir %t.start && cd %t.start
// RUN: env INSTR_FEEDBACK=relative %t %t.own 2>&1 | count 0
// RUN: %counts relative | FileCheck %s
// RUN: test -f %t.own && test ! -s %t.own
#include "Inputs/test.h"

#include <fcntl.h>

// CHECK-DAG: {{^}}work invoke=4000010{{$}}
// CHECK-DAG: serve icall {{.*}} total=4 getppid=4{{$}}
COUNTED(work);

static void *serve(void *unused) {
  pid_t (*volatile outside)(void) = getppid;
  outside();
  repeat(work, 1000000);
  return unused;
}

int main(int argc, char **argv) {
  EXPECT(argc == 2);
  repeat(work, 10);
  // The pipe that the test reads stays open until the last process has ended.
  EXPECT(daemon(0, 1) == 0);
  closefrom(STDERR_FILENO + 1);
  int own = open(argv[1], O_RDWR | O_CREAT, 0600);
  EXPECT(own == STDERR_FILENO + 1);
  for (int fd = own + 1; fd < 900; fd++)
    dup2(own, fd);

  fork();
  pthread_t thread = start_thread(serve, NULL);
  serve(NULL);
  join_thread(thread);
  expect_children_succeed();
}
