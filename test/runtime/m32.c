// REQUIRES: m32
// A 32-bit program has 64-bit counts. Setting every word that the first run counted 1,000 in to
// just below 2^32 saves waiting for a carry.
// RUN: %{cc} %s -o %t %{shared32}
// RUN: %t && %{check}
// RUN: %python %S/Inputs/replace_word.py %t.fb/* 1000 4294967000
// RUN: %t && %{check} --check-prefix=CARRY && rm -r %t.fb
// RUN: %{cc} -fplugin-arg-instr-probes=calls -static %s -o %t %{static32}
// RUN: %t && %{check}
// RUN: %python %S/Inputs/replace_word.py %t.fb/* 1000 4294967000
// RUN: %t && %{check} --check-prefix=CARRY && rm -r %t.fb
//
// RUN: %{cc} %S/Inputs/work.c -o %t %{static32}
// RUN: %t && %{check} --check-prefix=WORK
// WORK-DAG: {{^}}work invoke=3000{{$}}
// WORK-DAG: main icall {{.*}} total=1 puts=1{{$}}
#include "Inputs/test.h"

// CHECK-DAG: {{^}}divide invoke=1000{{$}}
// CHECK-DAG: divide value {{.*}} total=1000 5000000000=1000{{$}}
// CHECK-DAG: repeat icall {{.*}} total=1000 divide=1000{{$}}
// CARRY-DAG: {{^}}divide invoke=4294968000{{$}}
// CARRY-DAG: divide value {{.*}} total=4294968000 5000000000=4294968000{{$}}
NOINLINE void divide(void) {
  static volatile long long quotient, divisor = 5000000000;
  quotient /= divisor;
}

int main(void) {
  repeat(divide, 1000);
}
