// The link orders the functions that are not hot as they first ran. lld 19 cannot do that as well
// as order the hot ones.
// REQUIRES: clang-22
// RUN: instr cc -O2 --create=%t.fb %s -o %t && %t
// RUN: instr cc -O2 --use=%t.fb -rdynamic %s -o %t.fast && llvm-nm -n %t.fast > %t.symbols
// RUN: grep -E ' (at_load|start|step_.*|finish)$' %t.symbols | FileCheck %s
// CHECK:      at_load
// CHECK-NEXT: start
// CHECK-NEXT: step_one
// CHECK-NEXT: step_two
// CHECK-NEXT: finish

// A hot function lies beside its most frequent caller, though the source has another between them.
// RUN: grep -oE '[a-z]+_(loop|leaf)$' %t.symbols | cut -d_ -f1 | uniq | count 2

// The order survives merging, and a run that adds to the file puts what is new last.
// RUN: instr merge -o %t.merged %t.fb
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
