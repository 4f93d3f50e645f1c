// The tools and the compiler read the counts of a program that has not ended.
// RUN: %{cc} %s -o %t %{shared}
// RUN: %t "%counts %t.fb" | FileCheck %s
// RUN: rm -r %t.fb
// RUN: %t "%{plain-cc} %plugin -fplugin-arg-instr-use=%t.fb -S -emit-llvm -o - %s" \
// RUN:   | FileCheck %s --check-prefix=USE
#include "Inputs/test.h"

// CHECK-DAG: {{^}}serve invoke=1234{{$}}
// CHECK-DAG: repeat icall {{.*}} total=1234 serve=1234{{$}}
// USE: define {{.*}} @serve() {{.*}}!prof ![[COUNT:[0-9]+]]
// USE: ![[COUNT]] = !{!"function_entry_count", i64 1234}
COUNTED(serve);

int main(int argc, char **argv) {
  EXPECT(argc == 2);
  repeat(serve, 1234);
  EXPECT(system(argv[1]) == 0); // NOLINT(bugprone-command-processor)
  repeat(serve, 1);
}
