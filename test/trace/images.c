// Functions of one name in two libraries are told apart, and each can be selected.
// RUN: mkdir %t.d && cd %t.d
// RUN: %{cc} -O2 %{collect}=call-trace -DLIBRARY -fPIC -shared %s -o liba.so %runtime
// RUN: cp liba.so 'lib b.so'
// RUN: %{cc} -O2 %{collect}=call-trace %s -o program %runtime
// RUN: ./program && %{totals} | FileCheck %s --check-prefixes=A,B,MAIN
// B: lib b.so inner call 2
// A: liba.so inner call 1
// MAIN: program main call 1
//
// RUN: %instr trace --to=folded %t.fb | FileCheck %s --check-prefix=FOLDED
// FOLDED:      {{^}}program`main 1
// FOLDED-NEXT: {{^}}program`main;liba.so`entry 1
// FOLDED-NEXT: {{^}}program`main;liba.so`entry;liba.so`inner 1
// FOLDED-NEXT: {{^}}program`main;lib b.so`entry 2
// RUN: %instr trace --to=chrome -o chrome.json %t.fb
// RUN: %python -c "import json; events = json.load(open('chrome.json'))['traceEvents']; \
// RUN:   times = [e['ts'] for e in events]; assert times == sorted(times); \
// RUN:   print(*(e.get('name', e['ph']) for e in events))" | FileCheck %s --check-prefix=CHROME
// CHROME: main entry inner E E entry inner E E entry inner E E E{{$}}
//
// RUN: %instr trace --function='in*' --image=liba.so --file=images.c %t.fb | count 2
// RUN: %instr trace --file=other.c %t.fb | count 0
// RUN: %{fresh} INSTR_TRACE_ONLY='function=inner,image=lib b.so' INSTR_TRACE_CLOCK=exact ./program
// RUN: %{totals} | FileCheck %s --check-prefix=B --implicit-check-not='{{entry|main|liba}}'
//
// The library opens with dead writes too.
// RUN: %{cc} -O2 %{collect}=dead-writes -DLIBRARY -fPIC -shared %s -o liba.so %runtime
// RUN: cp liba.so 'lib b.so' && %clang %s -o program && %{fresh} ./program
// RUN: %instr dead-writes --json %t.fb | FileCheck %s --check-prefix=DEAD
// DEAD: "inner"
#include "Inputs/test.h"

#include <dlfcn.h>

#ifdef LIBRARY
// This is too large for static TLS.
_Thread_local char scratch[1 << 16];
static volatile int sink;

NOINLINE static void inner(void) {
  sink = 1;
}

void entry(void) {
  inner();
  sink = 2;
}
#else
int main(void) {
  const char *names[] = {"./liba.so", "./lib b.so", "./lib b.so"};
  for (int i = 0; i < 3; i++) {
    void *library = dlopen(names[i], RTLD_NOW);
    ((void (*)(void))dlsym(library, "entry"))();
    dlclose(library);
  }
}
#endif
