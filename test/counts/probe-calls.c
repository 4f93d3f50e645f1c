// probes=calls leaves calls with Open64's signatures; by default none is left.
// RUN: %clang -O2 %plugin -fplugin-arg-instr-probes=calls -S -emit-llvm %s -o - | FileCheck %s
// RUN: %clang -O2 %plugin -S -emit-llvm %s -o - | FileCheck %s --check-prefix=LOWERED \
// RUN:   --implicit-check-not=__profile_ --implicit-check-not='call {{.*}}llvm.annotation'
// Source positions need no debug sections.
// RUN: %clang -O2 %plugin -c %s -o %t.o
// RUN: llvm-readelf -S %t.o | FileCheck %s --check-prefix=SECTIONS --implicit-check-not=.debug_

// CHECK-DAG: declare void @__profile_invoke(ptr, i32)
// CHECK-DAG: declare void @__profile_branch(ptr, i32, i1)
// CHECK-DAG: declare void @__profile_short_circuit(ptr, i32, i1)
// CHECK-DAG: declare void @__profile_loop(ptr, i32)
// CHECK-DAG: declare void @__profile_loop_iter(ptr, i32)
// CHECK-DAG: declare void @__profile_switch_case(ptr, i32, i32)
// CHECK-DAG: declare void @__profile_compgoto(ptr, i32, i32, i32)
// CHECK-DAG: declare void @__profile_call_entry(ptr, i32)
// CHECK-DAG: declare void @__profile_call_exit(ptr, i32)
// CHECK-DAG: declare void @__profile_icall(ptr, i32, ptr)
// CHECK-DAG: declare void @__profile_value(ptr, i32, i64)
// LOWERED: @__instr_bias = {{.*}}thread_local
// SECTIONS: instr_words NOBITS
int all(int n, int (*f)(int)) {
  static void *const labels[] = {&&odd, &&even};
  int sum = 0;
  for (int i = 1; i < n; i++)
    if (i > 2 && f(i))
      sum += n / i;
  switch (sum) {
  case 1:
    return 5;
  default:
    goto *labels[sum & 1];
  }
odd:
  return f(1) + 1;
even:
  return sum;
}
