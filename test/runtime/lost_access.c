// REQUIRES: root
// A daemon closes its descriptors and gives up its user, in either order, before it starts workers.
// DEFINE: %{exact} = 2>&1 | count 0 && %counts %t.fb 2>&1 \
// DEFINE:   | FileCheck %s --implicit-check-not=warning && rm -r %t.fb
// RUN: %{cc} %s -o %t %{shared}
// RUN: %t close-first %{exact}
// RUN: %t drop-first %{exact}
//
// If the runtime does not see the change of user, the children share their parent's counters and
// the threads' counts wait for the exit. The reader says so.
// RUN: %t unseen && %counts %t.fb 2>&1 | FileCheck %s --check-prefix=SHARED && rm -r %t.fb
// SHARED: warning: {{.*}}.instr: some counts may be too low
// RUN: %t unseen-killed && %counts %t.fb 2>&1 | FileCheck %s --check-prefix=MISSING
// MISSING: warning: {{.*}}.instr: some counts are missing
#include "Inputs/test.h"

#include <string.h>

// CHECK-DAG: {{^}}work invoke=8000000{{$}}
// CHECK-DAG: serve icall {{.*}} total=8 getppid=8{{$}}
COUNTED(work);

static void *serve(void *unused) {
  pid_t (*volatile outside)(void) = getppid;
  outside();
  repeat(work, 1000000);
  return unused;
}

int main(int argc, char **argv) {
  EXPECT(argc == 2);
  int (*volatile unseen)(uid_t) = setuid;
  if (strcmp(argv[1], "close-first") == 0)
    closefrom(STDERR_FILENO + 1);
  EXPECT((strstr(argv[1], "unseen") ? unseen(65534) : setuid(65534)) == 0);
  closefrom(STDERR_FILENO + 1);
  fork();
  fork();
  pthread_t thread = start_thread(serve, NULL);
  serve(NULL);
  join_thread(thread);
  expect_children_succeed();
  if (strcmp(argv[1], "unseen") != 0)
    _exit(0);
}
