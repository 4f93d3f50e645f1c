// folded-time leaves out what tracing cost. Real times vary with the machine's load, so this checks
// the measured cost, and then what a known cost does to a trace.
// RUN: %{cc} -O2 %{collect}=call-trace %s -o %t %runtime
// RUN: %{fresh} INSTR_TRACE_CLOCK=exact %t
// RUN: od -An -tu8 -j4064 -N8 %t.fb/*.trace | FileCheck %s --check-prefix=COST
// COST: {{^ *[1-9][0-9]{2,6}$}}
//
// At 2^20 ticks for each event, only `nap` outlasts its overhead.
// RUN: printf '\0\0\0\20' | dd of=$(ls %t.fb/*.trace) bs=1 seek=4064 conv=notrunc
// RUN: %instr trace --to=folded-time %t.fb 2>&1 | FileCheck %s --implicit-check-not=warning
// CHECK: main;tiny 0{{$}}
// CHECK: main;nap {{[1-9][0-9]{7,}$}}
//
// RUN: %{fresh} %t && %instr trace --to=folded-time %t.fb 2>&1 | FileCheck %s --check-prefix=EVEN
// EVEN: warning: {{.*}}INSTR_TRACE_CLOCK=exact
// EVEN: main;tiny {{[1-9]}}
#include <unistd.h>

static volatile int sink;

__attribute__((noinline)) static void tiny(void) {
  sink = 1;
}

__attribute__((noinline)) static void nap(void) {
  sink = usleep(30000);
}

int main(void) {
  for (int i = 0; i < 20000; i++)
    tiny();
  nap();
  return 0;
}
