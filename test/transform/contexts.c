// Each inlined copy of a function has its own indirect call promoted, to its own target.
// RUN: %check_transform contexts %t %s
#include "../support/program.h"

#define STAGE(name, factor)                                                                        \
  static unsigned name(unsigned x) { return x * (factor); }
STAGE(first, 1001)
STAGE(second, 2003)
STAGE(third, 3005)
STAGE(fourth, 4007)
STAGE(fifth, 5009)
unsigned (*stages[])(unsigned) = {first, second, third, fourth, fifth};

static unsigned apply(int stage, unsigned x) { return stages[stage](x); }

// The function as a whole has more targets than LLVM promotes.
// CHECK-LABEL: {{^}}chain:
// CHECK-DAG: imull $1001
// CHECK-DAG: imull $2003
// CHECK-DAG: imull $3005
// CHECK-DAG: imull $4007
// CHECK-DAG: imull $5009
// CHECK: .cfi_endproc
APART unsigned chain(unsigned x) {
  // REMARK-COUNT-5: .c:[[#@LINE+1]]:{{.*}} contexts: this call of apply has counts of its own
  return apply(4, apply(3, apply(2, apply(1, apply(0, x) + 1) + 1) + 1) + 1);
}

int main(int count, char **arguments) {
  (void)arguments;
  for (unsigned i = 0; i < 50000; i++) {
    if (count > 1)
      stages[below(5)] = below(2) ? second : fifth;
    note(chain(i));
  }
  report("results");
  return 0;
}
