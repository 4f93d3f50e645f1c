// RUN: %{cc} -O2 %{collect}=memory-trace,call-trace %s -o %t %runtime
//
// A loop in main notices a switch made in a signal handler, and so does the code after a call.
// RUN: %{fresh} INSTR_TRACE=off %t switch && %{totals} | FileCheck %s
// CHECK:      open 0
// CHECK:      main write 201{{$}}
// CHECK-NEXT: step call 200{{$}}
//
// RUN: %{fresh} INSTR_TRACE=off %t && %{totals} | FileCheck %s --check-prefix=OFF
// OFF: active 0
//
// Each trip takes two steps: one for the loop, and one for the call.
// RUN: %{fresh} INSTR_TRACE_SKIP=15000 %t && %{totals} | FileCheck %s --check-prefix=SKIP
// SKIP: step call 250{{[0-9]$}}
// RUN: %{fresh} INSTR_TRACE_BURST=50:1980 %t && %{totals} | FileCheck %s --check-prefix=BURST
// BURST: open 0
// BURST: step call {{1[0-9][0-9]$}}
//
// RUN: %{fresh} INSTR_TRACE_SKIP=soon %t 2>&1 | FileCheck %s --check-prefix=BAD
// BAD: instr: ignoring INSTR_TRACE_SKIP=soon; expected a number of steps
//
// The file stays within its limit, and what it has can be read.
// RUN: %{fresh} INSTR_TRACE_LIMIT=24K %t 2>&1 | FileCheck %s --check-prefix=LIMIT
// RUN: test $(stat -c %%s %t.fb/*) -le 24576
// RUN: %{totals} | FileCheck %s --check-prefix=SOME
// LIMIT: instr: the trace stopped at its size limit: {{.*}}.trace; INSTR_TRACE_LIMIT
// SOME: step call {{[1-9][0-9][0-9][0-9]?$}}
//
// RUN: env INSTR_FEEDBACK=%t/fb %t 2>&1 | FileCheck %s --check-prefix=FOLDER
// FOLDER: instr: the trace stopped: {{.*}}: Not a directory
#include "Inputs/test.h"

#include <instr/trace.h>
#include <signal.h>

volatile int cell, other;

NOINLINE void step(void) {
  other = 1;
}

// NOLINTBEGIN(bugprone-signal-handler)
static void handle(int number) {
  if (number == SIGUSR1)
    instr_trace_start();
  else
    instr_trace_stop();
}
// NOLINTEND(bugprone-signal-handler)

int main(int argc, char **argv) {
  (void)argv;
  signal(SIGUSR1, handle);
  signal(SIGUSR2, handle);
  for (int i = 0; i < 10000; i++) {
    cell = i;
    step();
    if (argc > 1 && i % 5000 == 100)
      raise(SIGUSR1);
    if (argc > 1 && i % 5000 == 200)
      raise(SIGUSR2);
  }
  if (argc > 1) {
    instr_trace_start();
    cell = 1;
    instr_trace_stop();
    cell = 2;
  }
}
