// Each operator new is recorded once, also when the program replaces it, and the library's
// containers are seen through. The marks in the call frame information do not disturb exceptions.
// DEFINE: %{runs} = %t && %{heap} %t.fb | FileCheck %s
// RUN: %{cxx} -O0 -DREPLACES %s -o %t %{shared} && %{runs} && rm -r %t.fb
// RUN: %{cxx} %s -o %t %{shared} && %{runs}
// RUN: %instr dump --all %t.fb | FileCheck %s --check-prefix=TEXT
// TEXT:      operator new in std::vector<{{.*}}>::push_back
// TEXT-NEXT: from fill
#include <cstdlib>
#include <new>
#include <vector>

#ifdef REPLACES
void *operator new(std::size_t size) {
  return std::malloc(size);
}
void operator delete(void *block) noexcept {
  std::free(block);
}
#endif

struct alignas(128) Wide {
  char bytes[128];
};

template <class T> static T *escaped(T *pointer) {
  asm volatile("" : : "r"(pointer) : "memory");
  return pointer;
}

__attribute__((noinline)) static void fill(int count) {
  std::vector<int> numbers;
  for (int i = 0; i < count; i++)
    numbers.push_back(i); // NOLINT(performance-inefficient-vector-operation)
  throw *escaped(numbers.data());
}

// CHECK: heap allocations=9 samples=9
int main(int argc, char **) {
  try {
    // CHECK-DAG: {{^}}_Znwm {{.*}}push_back{{.*}} _ZL4filli:[[#]] main:[[#@LINE+1]] | blocks=5 bytes=124 peak=96 sizes=4:1,8:1,16:1,32:1,64:1 lifetimes=0:1,1:4{{$}}
    fill(15 + argc);
  } catch (int) {
    // CHECK-DAG: {{^}}_Znam main:[[#@LINE+1]] | blocks=1 bytes=40 peak=40 sizes=32:1 lifetimes=0:1{{$}}
    delete[] escaped(new int[10]);
  }
  // CHECK-DAG: {{^}}_ZnwmSt11align_val_t main:[[#@LINE+1]] | blocks=1 bytes=128 peak=128 sizes=128:1 lifetimes=0:1{{$}}
  delete escaped(new Wide);
  // CHECK-DAG: {{^}}_ZnwmRKSt9nothrow_t main:[[#@LINE+1]] | blocks=1 bytes=4 peak=4 sizes=4:1 lifetimes=0:1{{$}}
  delete escaped(new (std::nothrow) int);
  // CHECK-DAG: {{^}}_ZnamSt11align_val_tRKSt9nothrow_t main:[[#@LINE+1]] | blocks=1 bytes=256 peak=256 unfreed=1
  Wide *kept = escaped(new (std::nothrow) Wide[2]);
  escaped(new (kept) Wide);
}
