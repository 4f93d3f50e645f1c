// The report and the export give each inclusive cost the range that the counts prove.
// RUN: %{cc} %s -o %t %runtime && %t
// RUN: %instr report -o %t.html %t.fb
// RUN: %python %S/Inputs/report_shares.py %t.html | FileCheck %s --check-prefixes=CHECK,CALL
// RUN: %instr export --to=callgrind -o %t.out %t.fb
// RUN: %python %S/Inputs/read_callgrind.py --shares %t.out | FileCheck %s
//
// Four functions do a quarter of the work each. The counts cannot tell that `shared` does its
// quarter for `heavy`, nor that `enter` is above that of `loop`, nor who calls `compare`.
//
// CHECK:      range alone 25% 25%
// CHECK:      range enter 0% 25%
// CALL-NEXT:    call loop 0% 25%
// CHECK:      range heavy 0% 25%
// CALL-NEXT:    call shared 0% 25%
// CHECK:      range light 0% 25%
// CHECK:      range loop 25% 25%
// CHECK:      range main 75% 100%
// CHECK:      range owner 25% 25%
// CALL-NEXT:    call alone 25% 25%
// CALL-NEXT:    call owner 0% 0%
// CHECK:      range shared 25% 25%
// CHECK:      range sorter 0% 25%
#include <stdlib.h>

enum { QUARTER = 100000 };

static volatile int sink;

#define WORK(amount)                                                                               \
  for (int i = 0; i < (amount); i++)                                                               \
  sink = i

static void shared(int amount) {
  WORK(amount);
}

static void heavy(void) {
  shared(QUARTER);
}

static void light(void) {
  shared(0);
}

static void alone(int amount) {
  WORK(amount);
}

static void owner(int depth) {
  alone(depth ? 0 : QUARTER);
  if (depth)
    owner(depth - 1);
}

static void loop(int amount);

static void enter(int amount) {
  loop(amount);
}

static void loop(int amount) {
  WORK(amount);
  if (amount)
    enter(0);
}

static int compare(const void *left, const void *right) {
  const int amount = *(const int *)left + *(const int *)right;
  WORK(amount);
  return 0;
}

static void sorter(void) {
  int halves[] = {QUARTER / 2, QUARTER / 2};
  qsort(halves, 2, sizeof *halves, compare);
}

// With these, the functions that ran take more than one word of bits.
#define STEP(n)                                                                                    \
  static void step##n(void) {                                                                      \
    sink = (n);                                                                                    \
  }
#define CALL(n) step##n();
#define TEN(each, n)                                                                               \
  each(n##0) each(n##1) each(n##2) each(n##3) each(n##4) each(n##5) each(n##6) each(n##7)          \
      each(n##8) each(n##9)
#define ALL(each)                                                                                  \
  TEN(each, 1) TEN(each, 2) TEN(each, 3) TEN(each, 4) TEN(each, 5) TEN(each, 6) TEN(each, 7)
ALL(STEP)

int main(void) {
  heavy();
  light();
  ALL(CALL)
  owner(2);
  loop(0);
  enter(QUARTER);
  sorter();
}
