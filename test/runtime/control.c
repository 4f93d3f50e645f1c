// Reset, snapshot and a change of folder reach every image, and touch no other run's counts.
// DEFINE: %{runs} = %t %t.so %t.late.so %t.snapshot %t.moved \
// DEFINE:   && %t %t.so %t.late.so %t.snapshot2 %t.moved \
// DEFINE:   && %{check} --check-prefix=FIRST --implicit-check-not=late_ \
// DEFINE:   && %counts %t.snapshot2 | FileCheck %s --check-prefix=SNAPSHOT \
// DEFINE:   && %counts %t.moved | FileCheck %s --check-prefix=MOVED \
// DEFINE:   && rm -r %t.fb %t.snapshot* %t.moved
// RUN: %{cc} -fPIC -shared %S/Inputs/library.c -o %t.so %{shared}
// RUN: %{cc} -fPIC -shared -DNAME=late %S/Inputs/library.c -o %t.late.so %{shared}
// RUN: %{cc} %s -o %t %{shared}
// RUN: %{runs}
//
// Three copies of the runtime that share no symbol.
// RUN: hidden="%{static} -Wl,--exclude-libs,ALL,--gc-sections"
// RUN: %{cc} -fPIC -shared %S/Inputs/library.c -o %t.so $hidden
// RUN: %{cc} -fPIC -shared -DNAME=late %S/Inputs/library.c -o %t.late.so $hidden
// RUN: %{cc} %s -o %t $hidden
// RUN: %{runs}
#include "Inputs/test.h"

#include <dlfcn.h>
#include <errno.h>
#include <instr/control.h>

typedef void (*function)(void);

static function in_library;

static function open_library(const char *path) {
  void *library = dlopen(path, RTLD_NOW);
  EXPECT(library);
  return ((function (*)(void))dlsym(library, "private_function"))();
}

NOINLINE void divide(int divisor) {
  static volatile int quotient;
  quotient /= divisor;
}

static void *half_of_work(void *times) {
  repeat(in_library, *(int *)times / 2);
  for (int i = 0; i < *(int *)times / 2; i++)
    divide(*(int *)times);
  return NULL;
}

static void work(int times) {
  join_thread(start_thread(half_of_work, &times));
  half_of_work(&times);
}

// FIRST-DAG: {{^}}divide value {{.*}} total=8640 4000=8000 300=600 20=40{{$}}
// FIRST-DAG: {{^}}library_private invoke=8640{{$}}
// FIRST-DAG: {{^}}repeat icall {{.*}} total=8640 library_private=8640{{$}}
// SNAPSHOT-DAG: {{^}}divide value {{.*}} total=320 300=300 20=20{{$}}
// SNAPSHOT-DAG: {{^}}library_private invoke=320{{$}}
// SNAPSHOT-DAG: {{^}}repeat icall {{.*}} total=320 library_private=320{{$}}
// MOVED-DAG: {{^}}divide value {{.*}} total=200000 50000=200000{{$}}
// MOVED-DAG: {{^}}library_private invoke=200000{{$}}
// MOVED-DAG: {{^}}repeat icall {{.*}} total=200002 library_private=200000 late_private=2{{$}}
// MOVED-DAG: {{^}}late_private invoke=2{{$}}
int main(int argc, char **argv) {
  EXPECT(argc == 5);
  in_library = open_library(argv[1]);
  work(2);
  EXPECT(instr_reset_counts() == 0);
  work(20);
  EXPECT(instr_write_snapshot(argv[3]) == 0);
  work(300);
  EXPECT(instr_write_snapshot(argv[3]) == 0);

  errno = EDOM;
  EXPECT(instr_write_snapshot(NULL) == EINVAL && instr_set_folder("") == EINVAL);
  EXPECT(instr_write_snapshot("/dev/null/x") == ENOTDIR);
  EXPECT(instr_set_folder("/dev/null/x") == ENOTDIR);
  EXPECT(errno == EDOM);
  work(4000);

  EXPECT(instr_set_folder(argv[4]) == 0);
  EXPECT(instr_write_snapshot(argv[4]) == EINVAL);
  repeat(open_library(argv[2]), 1);
  fork();
  work(50000);
  expect_children_succeed();
}
