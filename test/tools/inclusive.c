// A function's inclusive cost is all that is spent while it is on the stack.
// The sources are named by relative paths, which call targets keep and positions do not.
// RUN: mkdir -p %t.d/src && cd %t.d && cp %s src/vm.c
// RUN: %{cc} src/vm.c -o %t %runtime && %t
// RUN: %instr export --to=callgrind -o %t.out %t.fb
// RUN: %python %S/Inputs/read_callgrind.py --shares %t.out | FileCheck %s
// RUN: %instr report -o %t.html %t.fb
// RUN: %python %S/Inputs/report_shares.py %t.html | FileCheck %s
//
// Half of the work is beneath an interpreter that re-enters itself through a function pointer, and
// half is at the bottom of a deep mutual recursion. The many targets overflow the site's table.
// The counts cannot tell that `work` does as much for the one as for the other.
// CHECK: range builtin 0% 100%
// CHECK: range execute 0% 100%
// CHECK: range main 100% 100%
// CHECK: range ping 0% 100%
// CHECK: range work 100% 100%
//
// In a trace, which has the real stacks, nested calls of a function are not counted again.
// RUN: rm -r %t.fb && %{cc} -O0 -fplugin-arg-instr-collect=memory-trace,call-trace -DWORK=2000 \
// RUN:   src/vm.c -o %t %runtime && %t
// RUN: %instr export --to=callgrind -o %t.out %t.fb
// RUN: %python %S/Inputs/read_callgrind.py --shares %t.out | FileCheck %s --check-prefix=TRACE
// TRACE: range main 100%
// TRACE: range ping {{5[0-2]}}%
// TRACE: range pong {{5[0-2]}}%
#ifndef WORK
#define WORK 100000
#endif

static volatile int sink;

static void work(void) {
  for (int i = 0; i < WORK; i++)
    sink = i;
}

static void pong(int depth);

static void ping(int depth) {
  pong(depth);
}

static void pong(int depth) {
  if (depth)
    ping(depth - 1);
  else
    work();
}

typedef void handler(int depth);

#define SMALL(n)                                                                                   \
  static void small##n(int depth) {                                                                \
    sink = depth + (n);                                                                            \
  }
#define TEN(each, n)                                                                               \
  each(n##0) each(n##1) each(n##2) each(n##3) each(n##4) each(n##5) each(n##6) each(n##7)          \
      each(n##8) each(n##9)
#define NAME(n) small##n,
TEN(SMALL, 1)
TEN(SMALL, 2)

static handler builtin;
static handler *volatile handlers[] = {builtin, TEN(NAME, 1) TEN(NAME, 2)};

static void execute(int depth) {
  for (unsigned i = 0; i < (depth ? 1 : sizeof handlers / sizeof *handlers); i++)
    handlers[i](depth);
}

static void builtin(int depth) {
  if (depth)
    execute(depth - 1);
  else
    work();
}

int main(void) {
  execute(3);
  ping(30);
}
