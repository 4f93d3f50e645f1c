// The counts that are made up for missed loops stay small, however the loops nest and end. Large
// ones would be taken off the counts of the hot functions that are inlined there.
// RUN: %clang -O2 %create=%t.fb %s -o %t.train %runtime && %t.train
// RUN: %clang -O2 %use=%t.fb -S -emit-llvm %s -o - \
// RUN:   | opt -passes='print<block-freq>' -disable-output 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not='count = {{[0-9][0-9][0-9][0-9][0-9][0-9]}}'
volatile int sink;
volatile int flags[20];

// CHECK-LABEL: block-frequency-info: nested
// CHECK:       count = {{[2-9]|[1-9][0-9]}}
void nested(int size) {
  for (int i = 0; i < size; i++)
    for (int j = 0; j < size; j++)
      for (int k = 0; k < size; k++)
        for (int l = 0; l < size; l++)
          for (int m = 0; m < size; m++)
            sink = m;
}

#define ANY_OF_4(n) (flags[n] || flags[(n) + 1] || flags[(n) + 2] || flags[(n) + 3])

// CHECK-LABEL: block-frequency-info: far_exit
// CHECK:       count = {{[2-9]|[1-9][0-9]}}
void far_exit(void) {
  while (ANY_OF_4(0) || ANY_OF_4(4) || ANY_OF_4(8) || ANY_OF_4(12) || ANY_OF_4(16))
    sink--;
}

int main(void) {
  for (int i = 0; i < 1000; i++)
    sink = i;
  return 0;
}
