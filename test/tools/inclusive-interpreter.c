// In an interpreter, start-up code, the main script and a sort's comparisons all pass through the
// same functions. Each true share, which the program works out for itself, must lie in its range.
//
// RUN: %{cc} %s -o %t %runtime && %t > %t.true
// RUN: %instr report -o %t.html %t.fb
// RUN: %python %S/Inputs/report_shares.py %t.html | cat %t.true - | FileCheck %s
//
// CHECK: true open_libraries 0%
// CHECK: true run_script 100%
// CHECK: true sort 20%
// CHECK: range execute 100% 100%
// CHECK: range main 100% 100%
// CHECK: range open_libraries 0% 100%
// CHECK: range run_script 0% 100%
// CHECK: range sort {{1?[0-9]}}% 100%
//
// A function without loops costs no more than its longest path for each call, so the counts do
// tell its busy caller from its idle one.
// RUN: rm -r %t.fb && %t leaves && %instr report -o %t.html %t.fb
// RUN: %python %S/Inputs/report_shares.py %t.html | FileCheck %s --check-prefix=LEAF
// LEAF: range busy 90% 90%
// LEAF: range idle 10% 10%
//
// But a line can run again without a loop, after setjmp.
// RUN: rm -r %t.fb && %t with jumps && %instr report -o %t.html %t.fb
// RUN: %python %S/Inputs/report_shares.py %t.html | FileCheck %s --check-prefix=JUMPS
// JUMPS: range retry_often {{[0-9]+}}% {{9[0-9]|100}}%
#include <setjmp.h>
#include <stdio.h>

enum { RETURN, ADD, REPEAT, SORT };

typedef struct {
  void (*native)(void);
  const char *code;
} callable;

static volatile long sink;
static long additions;
static long additions_in_sort;

static void sort(void);

static void add(void) {
  additions++;
  for (int i = 0; i < 1000; i++)
    sink = i;
}

static void execute(const char *code) {
  for (int at = 0, repeats = 0; code[at] != RETURN; at++) {
    if (code[at] == ADD)
      add();
    else if (code[at] == SORT)
      sort();
    else if (++repeats < 800)
      at = -1;
  }
}

static void call(callable function) {
  if (function.native)
    function.native();
  else
    execute(function.code);
}

static void sort(void) {
  additions_in_sort -= additions;
  for (int i = 0; i < 200; i++)
    call((callable){.code = (const char[]){ADD, RETURN}});
  additions_in_sort += additions;
}

static void open_library(void) {
  sink = 0;
}

static void open_libraries(void) {
  for (int i = 0; i < 10; i++)
    call((callable){.native = open_library});
}

static void run_script(void) {
  call((callable){.code = (const char[]){ADD, REPEAT, SORT, RETURN}});
}

static void leaf(void) {
  sink = sink * 3 + 1;
}

static void busy(void) {
  for (int i = 0; i < 90000; i++)
    leaf();
}

static void idle(void) {
  for (int i = 0; i < 10000; i++)
    leaf();
}

static void retry(int times) {
  static jmp_buf again;
  volatile int left = times;
  setjmp(again);
  if (left) {
    left = left - 1;
    add();
    longjmp(again, 1);
  }
}

static void retry_often(void) {
  retry(100);
}

int main(int argc, char **argv) {
  if (argc == 2) {
    busy();
    idle();
  } else if (argc == 3) {
    retry_often();
    for (int i = 0; i < 1000; i++)
      retry(0);
  } else {
    open_libraries();
    long before = additions;
    call((callable){.native = run_script});
    printf("true open_libraries %ld%%\n", 100 * before / additions);
    printf("true run_script %ld%%\n", 100 * (additions - before) / additions);
    printf("true sort %ld%%\n", 100 * additions_in_sort / additions);
  }
}
