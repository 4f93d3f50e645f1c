// A closed library's counts are in a snapshot, and parent and child can both open it again.
// RUN: %{cc} -fPIC -shared %S/Inputs/library.c -o %t.so %{shared}
// RUN: %{plain-cc} %s -o %t %{shared}
// RUN: %t %t.so %t.snapshot && %{check} && rm -r %t.fb
// RUN: %counts %t.snapshot | FileCheck %s --check-prefix=SNAPSHOT
//
// The same when its counts are in private memory, and saved each time that it is closed.
// RUN: %{plain-cc} %S/Inputs/restrict.c -o %t.restrict
// RUN: %t.restrict no-shared-mappings %t %t.so %t.snapshot 2>&1 | count 1
// RUN: %{check}
#include "Inputs/test.h"

#include <dlfcn.h>
#include <instr/control.h>

typedef void (*function)(void);

static void visit(const char *path, long times) {
  void *library = dlopen(path, RTLD_NOW);
  EXPECT(library);
  repeat(((function (*)(void))dlsym(library, "private_function"))(), times);
  EXPECT(dlclose(library) == 0);
}

// SNAPSHOT: library_private invoke=7{{$}}
// CHECK: library_private invoke=6000007{{$}}
int main(int argc, char **argv) {
  EXPECT(argc == 3);
  visit(argv[1], 7);
  EXPECT(instr_write_snapshot(argv[2]) == 0);
  fork();
  visit(argv[1], 3000000);
  expect_children_succeed();
}
