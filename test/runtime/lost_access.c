// REQUIRES: root
// A daemon closes its descriptors and gives up its user, in either order, before it starts workers.
// DEFINE: %{exact} = 2>&1 | count 0 && %counts %t.fb 2>&1 \
// DEFINE:   | FileCheck %s --implicit-check-not=warning && rm -r %t.fb
// RUN: %{cc} %s -o %t %{shared}
// RUN: %t close-first %{exact}
// RUN: %t drop-first %{exact}
// RUN: %{cc} %{pointers} %s -o %t %{shared} && %t drop-first %{exact}
//
// The static runtime does not see that call. The children share their parent's counters and the
// threads' counts wait for the exit. The reader says so.
// RUN: %{cc} %{pointers} %s -o %t %{static}
// RUN: %t exits && %counts %t.fb 2>&1 | FileCheck %s --check-prefix=SHARED && rm -r %t.fb
// SHARED: warning: {{.*}}.instr: some counts may be too low
// RUN: %t drop-first && %counts %t.fb 2>&1 | FileCheck %s --check-prefix=MISSING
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
  if (strcmp(argv[1], "close-first") == 0)
    closefrom(STDERR_FILENO + 1);
  EXPECT(setuid(65534) == 0);
  closefrom(STDERR_FILENO + 1);
  fork();
  fork();
  pthread_t thread = start_thread(serve, NULL);
  serve(NULL);
  join_thread(thread);
  expect_children_succeed();
  if (strcmp(argv[1], "exits") != 0)
    _exit(0);
}
