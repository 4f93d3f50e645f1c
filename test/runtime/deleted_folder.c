// After the folder is deleted, new workers count in a new file, which has the names that they need.
// RUN: %{cc} %s -o %t %{shared}
// RUN: %t "rm -r %t.fb" && %{check}
#include "Inputs/test.h"

// CHECK: {{^}}work icall {{.*}} total=2 getppid=2{{$}}
static void *work(void *unused) {
  pid_t (*volatile outside)(void) = getppid;
  outside();
  return unused;
}

int main(int argc, char **argv) {
  work(NULL);
  EXPECT(argc == 2 && system(argv[1]) == 0); // NOLINT(bugprone-command-processor)
  if (fork() == 0)
    work(NULL);
  else
    join_thread(start_thread(work, NULL));
  expect_children_succeed();
}
