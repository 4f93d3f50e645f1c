// Resolvers run while the image is being relocated; in a static program, before there is a thread
// pointer. They and the functions that they call still count.
// RUN: %{cc} %s -o %t %{shared}
// RUN: %t && %{check} && rm -r %t.fb
// RUN: %{cc} -static %s -o %t %{static}
// RUN: %t && %{check} && rm -r %t.fb
// RUN: %{cc} -static-pie %s -o %t %{static}
// RUN: %t && %{check} && rm -r %t.fb
// RUN: %{cc} -O0 -fplugin-arg-instr-probes=calls -static %s -o %t %{static}
// RUN: %t && %{check} && rm -r %t.fb
// RUN: %{cc} -fPIC -static %s -o %t %{static}
// RUN: %t && %{check} && rm -r %t.fb
// RUN: %if m32 %{ %{cc} -static %s -o %t %{static32} && %t && %{check} && rm -r %t.fb %}
// RUN: %if m32 %{ %{cc} -fPIC -static %s -o %t %{static32} && %t && %{check} %}

// Large, so that the bias is far from the thread pointer.
static _Thread_local volatile char padding[100000] = {1};
static volatile int two = 2;

// CHECK-DAG: {{^}}chosen invoke=3{{$}}
static int chosen(void) {
  return padding[0];
}

static int other(void) {
  return 0;
}

// CHECK-DAG: {{^}}helper invoke=1{{$}}
// CHECK-DAG: {{^}}helper value {{.*}} total=1 2=1{{$}}
__attribute__((noinline)) static int helper(void) {
  return 2 / two;
}

// CHECK-DAG: {{^}}resolve invoke=1{{$}}
// CHECK-DAG: {{^}}resolve icall {{.*}} total=1 helper=1{{$}}
__attribute__((used)) static int (*resolve(void))(void) {
  int (*volatile ask)(void) = helper;
  return ask() ? chosen : other;
}

int function(void) __attribute__((ifunc("resolve")));

int main(void) {
  return function() + function() + function() != 3;
}
