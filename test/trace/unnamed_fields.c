// A field of an unnamed struct is named from the nearest type that has a name.
// RUN: %{cc} -O2 %{collect}=dead-writes %s -o %t %runtime && %{fresh} %t
// RUN: %instr dead-writes %t.fb | FileCheck %s
#include "Inputs/test.h"

struct frame {
  struct {
    int first, second;
  } pair;
  union {
    struct {
      int trap, position;
    } script;
    struct {
      int words[3];
    } native;
  } state;
  union {
    struct {
      short left, right;
    } one;
    struct {
      short up, down;
    } other;
  } twins;
};

NOINLINE static void reset(volatile struct frame *frame) {
  // CHECK-DAG: dead reset {{.*}}:[[@LINE+1]]:{{[0-9]+}} frame.pair.second size 4
  frame->pair.second = 0;
  // CHECK-DAG: dead reset {{.*}}:[[@LINE+1]]:{{[0-9]+}} frame.state.script.position size 4
  frame->state.script.position = 0;
  // CHECK-DAG: dead reset {{.*}}:[[@LINE+1]]:{{[0-9]+}} frame.twins, offset 2 size 2
  frame->twins.other.down = 0;
}

int main(void) {
  struct frame frame;
  struct frame *volatile unknown = &frame;
  reset(unknown);
  reset(unknown);
  return 0;
}
