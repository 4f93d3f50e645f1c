// Repeats are counted exactly when a slot of the cache fills, when steps take each other's slots, and
// when the run is killed with its counts still in the slots.
// RUN: %{cc} -O2 %{collect}=silent-stores,redundant-loads %s -o %t %runtime && not --crash %t
// RUN: %instr silent-stores %t.fb | FileCheck %s --check-prefix=STORES
// RUN: %instr redundant-loads %t.fb | FileCheck %s --check-prefix=LOADS
// RUN: %if m32 %{ %{cc} -O2 %{collect}=silent-stores,redundant-loads %s -o %t %{runtime32} %}
// RUN: %if m32 %{ %{fresh} not --crash %t %}
// RUN: %instr silent-stores %t.fb | FileCheck %s --check-prefix=STORES
// RUN: %instr redundant-loads %t.fb | FileCheck %s --check-prefix=LOADS
#include "Inputs/test.h"

#include <signal.h>

enum { TRIPS = 200000 };

volatile int64_t wide;
volatile char narrow;

// There are 4^8 paths to `leaf`, so there are more steps than slots.
NOINLINE static void leaf(void) {
  narrow = narrow;
}

#define LEVEL(name, callee)                                                                        \
  NOINLINE static void name(void) {                                                                \
    callee();                                                                                      \
    callee();                                                                                      \
    callee();                                                                                      \
    callee();                                                                                      \
    KEEP(0);                                                                                       \
  }
LEVEL(level1, leaf)
LEVEL(level2, level1)
LEVEL(level3, level2)
LEVEL(level4, level3)
LEVEL(level5, level4)
LEVEL(level6, level5)
LEVEL(level7, level6)
LEVEL(level8, level7)

// Three in four accesses to `wide` repeat, and all but the first to `narrow`.
// STORES: {{^}}1331071 of 1731072 bytes written are silent
// LOADS: {{^}}1331071 of 1731072 bytes read are redundant
int main(void) {
  for (int i = 0; i < TRIPS; i++) {
    wide = i / 4;
    (void)wide;
  }
  for (int i = 0; i < 2; i++)
    level8();
  raise(SIGKILL);
}
