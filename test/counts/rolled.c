// A loop that counts on every trip is not unrolled, unless a pragma asks for that.
// RUN: %clang -O2 %plugin -S %s -o - | FileCheck %s
volatile int sink;

// CHECK-LABEL: plain:
// CHECK:       movl {{.*}}, sink
// CHECK-NOT:   movl {{.*}}, sink
// CHECK:       .cfi_endproc
void plain(int trips) {
  for (int i = 0; i < trips; i++)
    sink = i;
}

// CHECK-LABEL:   asked:
// CHECK-COUNT-4: movl {{.*}}, sink
// CHECK:         .cfi_endproc
void asked(int trips) {
#pragma unroll 4
  for (int i = 0; i < trips; i++)
    sink = i;
}
