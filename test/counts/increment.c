// An increment must be one instruction, or a signal handler's counts could be overwritten.
// RUN: %clang -O0 %plugin -S %s -o - | FileCheck %s --check-prefix=OUTLINED
// RUN: %clang -O1 %plugin -S %s -o - | FileCheck %s
// RUN: %clang -O2 -fPIC %plugin -S %s -o - | FileCheck %s
// CHECK-LABEL: relay:
// CHECK:       incq {{.*}}(%
// CHECK:       callq first
// CHECK:       incq {{.*}}(%
// CHECK:       callq second
// CHECK:       incq {{.*}}(%
// OUTLINED-LABEL: relay:
// OUTLINED:       callq first
// OUTLINED:       callq __instr_increment_outlined
// OUTLINED:       callq second
// OUTLINED-LABEL: __instr_increment_outlined:
// OUTLINED:       incq (%
void first(void), second(void);
int done;
void relay(void) {
  first();
  second();
  done = 1;
}
