// RUN: instr cc -O2 --create=%t.fb %s -o %t && %t
// RUN: instr order -o %t.order %t.fb && FileCheck %s --match-full-lines --input-file=%t.order

// A hot function follows its most frequent caller, even through a pointer.
// CHECK:      busy_loop
// CHECK-NEXT: busy_leaf
// CHECK-NEXT: other_loop
// CHECK-NEXT: other_leaf
// The rest come as they first ran. That is recorded for all but `nested`, which follows its caller.
// CHECK-NEXT: at_load
// CHECK-NEXT: main
// CHECK-NEXT: start
// CHECK-NEXT: nested
// CHECK-NEXT: step_one
// CHECK-NEXT: step_two
// CHECK-NEXT: finish
// CHECK-NOT:  {{.}}

// RUN: instr cc -O2 --use=%t.fb -ffunction-sections -fuse-ld=lld %s -o %t \
// RUN:   -Wl,--symbol-ordering-file=%t.order
// RUN: llvm-nm -n %t | grep -oE '[a-z]+_(loop|leaf)$' | diff - <(head -4 %t.order)

// The order survives merging, and a run that adds to the file puts what is new last.
// RUN: instr merge -o %t.merged %t.fb && instr order %t.merged | diff - %t.order
// RUN: instr order %t.merged %t.merged | diff - %t.order
// RUN: instr cc -O2 --create=%t.fb %s -o %t && %t late
// RUN: instr dump --all %t.fb | FileCheck %s --check-prefix=TEXT --match-full-lines
// TEXT:      In the order of their first runs:
// TEXT-NEXT: at_load
// TEXT-NEXT: main
// TEXT:      finish
// TEXT-NEXT: second_run
// RUN: instr dump --json --all -f 'step_*' %t.merged %t.fb | FileCheck %s --check-prefix=JSON
// JSON:      "first_runs"
// JSON-NEXT: "step_one"
// JSON-NEXT: "step_two"

#define KEPT __attribute__((noinline))

volatile int sink;

KEPT void other_leaf(void) {
  sink++;
}

KEPT void busy_leaf(void) {
  sink += 2;
}

void (*volatile leaf)(void) = busy_leaf;

KEPT void other_loop(void) {
  busy_leaf();
  for (int i = 0; i < 10000; i++)
    other_leaf();
}

KEPT void busy_loop(void) {
  for (int i = 0; i < 100000; i++)
    leaf();
}

KEPT void never(void) {
  sink = 3;
}

KEPT static void nested(void) {
  sink = 4;
}

KEPT void start(void) {
  nested();
}

KEPT void finish(void) {
  if (sink < 0)
    never();
}

__attribute__((constructor)) void at_load(void) {
  sink = 5;
}

KEPT void step_one(void) {
  sink = 6;
}

KEPT void step_two(void) {
  sink = 7;
}

KEPT void second_run(void) {
  sink = 8;
}

int main(int argc, char **argv) {
  (void)argv;
  if (argc > 1)
    second_run();
  start();
  for (volatile int i = 0; i < 2; i++)
    i ? step_two() : step_one();
  other_loop();
  busy_loop();
  finish();
  return 0;
}
