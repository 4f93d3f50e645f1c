// Calls that do not come back have more entries than exits, and the loops around them stay exact.
// RUN: %{cxx} %s -o %t %{shared}
// RUN: %t && %{check}
#include <csetjmp>
#include <cstdlib>

#define NOINLINE extern "C" __attribute__((noinline))

static std::jmp_buf landing;

NOINLINE void jump_at(int i) {
  if (i == 9)
    std::longjmp(landing, 1);
}

// CHECK-DAG: jumping loop {{.*}} zero=0 positive=3 back=27 iterate=30 out=0
// CHECK-DAG: jumping call {{.*}} callee=jump_at entry=30 exit=27{{$}}
NOINLINE void jumping() {
  for (int i = 0; i < 100; i++)
    jump_at(i);
}

NOINLINE void catch_jump() {
  if (setjmp(landing) == 0)
    jumping();
}

NOINLINE void throw_at(int i) {
  if (i % 4 == 0)
    throw i;
}

// CHECK-DAG: throwing loop {{.*}} zero=0 positive=1 back=99 iterate=100 out=1
// CHECK-DAG: throwing call {{.*}} callee=throw_at entry=100 exit=75{{$}}
NOINLINE int throwing() {
  int caught = 0;
  for (int i = 0; i < 100; i++) {
    try {
      throw_at(i);
    } catch (int) {
      caught++;
    }
  }
  return caught;
}

NOINLINE void exit_at(int i) {
  if (i == 499)
    std::exit(0);
}

// CHECK-DAG: exiting loop {{.*}} zero=0 positive=1 back=499 iterate=500 out=0
// CHECK-DAG: exiting call {{.*}} callee=exit_at entry=500 exit=499{{$}}
NOINLINE void exiting() {
  for (int i = 0; i < 1000; i++)
    exit_at(i);
}

// CHECK-DAG: main call {{.*}} callee=catch_jump entry=3 exit=3{{$}}
// CHECK-DAG: main call {{.*}} callee=exiting entry=1 exit=0{{$}}
int main() { // NOLINT(bugprone-exception-escape)
  for (int i = 0; i < 3; i++)
    catch_jump();
  if (throwing() == 25)
    exiting();
  return 1;
}
