// A hot call of a library function goes through the GOT. A cold one stays lazily bound.
// RUN: %check_transform plt %t %s -fPIE
// RUN: %instr cc --use=%t.fb -O2 -fPIE --no-lto -c %s -o %t.o -foptimization-record-file=%t.yaml
// RUN: grep -E "^  - Times: +.[0-9]{5,6}.$" %t.yaml
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(int count, char **arguments) {
  char text[300] = "0";
  long sum = 0;
  for (int i = 0; i < 100000; i++) {
    text[0] = (char)('0' + i % (7 + count));
    // CHECK-DAG: memset@GOTPCREL
    memset(text + 2, 1, i % 200);
    // CHECK-DAG: strtol@GOTPCREL(%rip)
    // REMARK: .c:[[#@LINE+1]]:{{.*}} plt: strtol was called
    sum += strtol(text, NULL, 10);
  }
  // CHECK-DAG: callq printf@PLT
  printf("%ld\n", sum);
  return arguments == NULL;
}
