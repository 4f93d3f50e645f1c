// Templates, lambdas, constexpr functions, default arguments and exceptions.
// RUN: %same_counts %t %clangxx -std=c++20 %s
// RUN: FileCheck %s < %t.counts
extern "C" int printf(const char *, ...);

int a = 1, b = 0, n;

// The instantiations share the AST of `a && b`, but not its counts.
// CHECK-DAG: _Z6sharedIcEvT_ branch {{.*}} taken=2 not_taken=0
// CHECK-DAG: _Z6sharedIcEvT_ short_circuit {{.*}} left=0 right=2 neither=0
// CHECK-DAG: _Z6sharedIiEvT_ branch {{.*}} taken=0 not_taken=1
// CHECK-DAG: _Z6sharedIiEvT_ short_circuit {{.*}} left=0 right=1 neither=0
// CHECK-DAG: _Z6sharedIiEvT_ loop {{.*}} zero=1 positive=0
// CHECK-DAG: _Z6sharedIcEvT_ loop {{.*}} zero=2 positive=0
template <class T> void shared(T x) {
  if ((a && b) || x)
    n++;
  while (b)
    n++;
  if constexpr (sizeof(T) == 1)
    n++;
}

// Markers must not turn a constant initialisation into one at run time.
// CHECK-DAG: _Z3sumi invoke=1
// CHECK-DAG: _Z3sumi loop {{.*}} iterate=3
// CHECK-DAG: _Z3sumi switch {{.*}} default=2 1=1
constexpr int sum(int m) {
  int total = 0;
  for (int i = 0; i < m; i++)
    switch (i) {
    case 1:
      break;
    default:
      total += i > 0 && i < 9 ? i : 0;
    }
  return total;
}
inline int folded() {
  static int value = sum(10);
  return value;
}

enum class Colour : unsigned char { Red, Green = 200 };
// CHECK-DAG: _Z4name6Colour switch {{.*}} default=0 0=0 200=1
int name(Colour colour) {
  switch (colour) {
  case Colour::Red:
    return 1;
  case Colour::Green:
    return 2;
  }
  return 0;
}

struct Guard {
  int id = a ? 3 : 4;
  explicit operator bool() const { return id > 0; }
  ~Guard() { n++; }
};

int pick(int x = a ? n : b) { return x; }
// CHECK-DAG: _Z8defaultsv branch {{.*}} taken=2 not_taken=0
int defaults() { return pick() + pick(); }

void risky(int x) {
  if (x % 2)
    throw x;
}

// CHECK-DAG: _Z6caughtv loop {{.*}} zero=0 positive=1 back=4 iterate=5 out=1 exit=1
// CHECK-DAG: _Z6caughtv call {{.*}} callee=_Z5riskyi entry=5 exit=2
// CHECK-DAG: _Z6caughtv branch {{.*}} taken=5 not_taken=0
void caught() {
  const int items[] = {1, 2, 3, 4, 5};
  for (const int item : items) [[likely]]
    try {
      if (Guard() && item)
        risky(item);
    } catch (int) {
      n += 10;
    }
}

int main() {
  shared(0);
  shared('a');
  shared('b');
  caught();
  // CHECK-DAG: _ZZ4main{{.*}} branch [[#@LINE+1]]:{{.*}} taken=1 not_taken=0
  const auto generic = [](auto x) { return x > 0 ? x : -x; };
  n += generic(2) + sum(a + 2) + folded() + name(Colour::Green) + defaults();
  printf("%d\n", n);
}
