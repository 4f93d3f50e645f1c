// What the compiler names by number keeps its own feedback when an edit adds a sibling above it.
// Each piece of code calls a function whose name gives the number of times that the piece runs.
//
// RUN: mkdir %t && cd %t
// DEFINE: %{flags} = -fblocks -fopenmp=libomp -std=c++17 -fno-exceptions
// RUN: %clangxx -O1 %{flags} %create=fb -c %s -o app.o && %clangxx app.o %runtime && ./a.out
// DEFINE: %{ir} = %clangxx -O0 %{flags} -Werror %use=fb -S -emit-llvm %s -o -
// DEFINE: %{check} = %python %S/Inputs/entry_counts.py
// RUN: %{ir} | tee same.ll | %{check} | FileCheck %s --check-prefixes=CHECK,SAME
// RUN: not grep -E '"[ML] [0-9a-f]{16}' same.ll
// RUN: %{ir} -DEDIT | %{check} | FileCheck %s --check-prefixes=CHECK,EDIT --implicit-check-not='added {{[0-9]}}'
// RUN: %{ir} -DEDIT -g | %{check} | FileCheck %s --check-prefixes=CHECK,EDIT
//
// CHECK-DAG: {{^}}lambda90 90
// CHECK-DAG: {{^}}lambda10 10
// CHECK-DAG: {{^}}generic80 80
// CHECK-DAG: {{^}}nested70 70
// CHECK-DAG: {{^}}inline60 60
// CHECK-DAG: {{^}}local50 50
// CHECK-DAG: {{^}}unnamed40 40
// CHECK-DAG: {{^}}block30 30
// CHECK-DAG: {{^}}region20 20
// CHECK-DAG: {{^}}initialiser1 1
// CHECK-DAG: {{^}}template 90 10{{$}}
// SAME-DAG:  {{^}}twin 7 3{{$}}
// EDIT-DAG:  {{^}}twin none 7 3{{$}}
// EDIT-DAG:  {{^}}added none

extern "C" {
#define MARK(name)                                                                                 \
  int name() {                                                                                     \
    return 0;                                                                                      \
  }
MARK(lambda90)
MARK(lambda10)
MARK(generic80)
MARK(nested70)
MARK(inline60)
MARK(local50)
MARK(unnamed40)
MARK(block30)
MARK(region20)
MARK(initialiser1)
MARK(twin)
MARK(added)

// The little that this program needs of the Blocks and OpenMP runtimes.
void *_NSConcreteGlobalBlock[32];
void __kmpc_fork_call(void *, int, void (*region)(int *, int *)) {
  int thread = 0;
  region(&thread, &thread);
}
}

#ifdef EDIT
#define ADDED(...) __VA_ARGS__
#else
#define ADDED(...)
#endif
#define TIMES(count) for (int i = 0; i < (count); i++)

ADDED(int early = added();)
int late = initialiser1();

template <class F> void invoke(F function) {
  function();
}

inline void shared() {
  ADDED([] { added(); }();)
  auto inner = [] { inline60(); };
  TIMES(60) inner();
}

void classes() {
  ADDED({
    struct Local {
      void run() { added(); }
    };
    Local().run();
    struct {
      void run() { added(); }
    } unnamed;
    unnamed.run();
  })
  struct Local {
    void run() { local50(); }
  };
  TIMES(50) Local().run();
  struct {
    void run() { unnamed40(); }
  } unnamed;
  TIMES(40) unnamed.run();
}

void regions() {
#ifdef EDIT
  ^{
    added();
  }();
#pragma omp parallel
  added();
#endif
  auto block = ^{
    block30();
  };
  TIMES(30) block();
  TIMES(20) {
#pragma omp parallel
    region20();
  }
}

void twins() {
  ADDED(auto third = [] { twin(); }; third();)
  auto first = [] { twin(); };
  auto second = [] { twin(); };
  TIMES(7) first();
  TIMES(3) second();
}

int main() {
  ADDED([] { added(); }(); [](auto) { added(); }(0);)
  TIMES(90) invoke([] { lambda90(); });
  TIMES(10) invoke([] { lambda10(); });
  auto generic = [](auto) { generic80(); };
  TIMES(80) generic(i);
  auto outer = [] {
    ADDED([] { added(); }();)
    auto inner = [] { nested70(); };
    TIMES(70) inner();
  };
  outer();
  shared();
  classes();
  regions();
  twins();
}
