// 200 runs, 20 at a time, of which every fourth is killed, leave one file with exact sums.
// RUN: %{cc} %s -o %t %{static}
// RUN: seq 200 | xargs -P20 -n1 sh -c '%t $0; true' > %t.out 2> /dev/null
// RUN: count 200 < %t.out
// RUN: (wc -l < %t.out && %counts %t.fb) | FileCheck %s
// RUN: %python %S/Inputs/shards.py %t.fb --at-most 24
//
// A kill after any one system call, while making the file or while adding to it, harms no later run.
// RUN: %{plain-cc} %S/Inputs/kill_at.c -o %t.kill
// RUN: rm -r %t.fb && mkdir %t.fb
// RUN: for ((n = 1; ; n++)); do \
// RUN:   export INSTR_FEEDBACK=%t.fb/$n; \
// RUN:   %t.kill $n %t || break; \
// RUN:   %t.kill $n %t || true; \
// RUN:   %t; \
// RUN: done > %t.out
// RUN: test $n -gt 30
// RUN: find %t.fb -type f | count $n
// RUN: (wc -l < %t.out && %counts %t.fb/* 2>&1) | FileCheck %s --implicit-check-not=warning
#include "Inputs/test.h"

#include <signal.h>

// CHECK: [[#RUNS:]]
// CHECK: {{^}}work invoke=[[#mul(RUNS,100000)]]{{$}}
COUNTED(work);

int main(int argc, char **argv) {
  pid_t (*volatile outside)(void) = getppid;
  outside();
  // No system call comes between the work and the line that reports it.
  for (int i = 0; i < 100000; i++)
    work();
  EXPECT(write(STDOUT_FILENO, "\n", 1) == 1);
  if (argc > 1 && strtol(argv[1], NULL, 10) % 4 == 0)
    raise(SIGKILL);
}
