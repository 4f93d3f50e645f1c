// Both readers load the export of a C++ program, and its calls are those that callgrind sees.
// REQUIRES: valgrind, kcachegrind, dbus-run-session
// RUN: %{cxx} -O0 %s -o %t %runtime && %t
// RUN: %instr export --to=callgrind -o %t.out %t.fb
// RUN: callgrind_annotate --inclusive=yes %t.out 2>&1 >%t.text | count 0
// RUN: FileCheck %s --check-prefix=ANNOTATE < %t.text
// ANNOTATE: (100.0%){{.*}}:main
// ANNOTATE: => {{.*}}:app::Square::area() const (7x)
// RUN: %python %S/Inputs/load_kcachegrind.py %t.out | FileCheck %s --implicit-check-not=Loading
// CHECK: Loading {{.*}}Invalid line 'end-of-check'

// RUN: %clangxx -O0 %s -o %t.plain
// RUN: valgrind -q --tool=callgrind --separate-recs=1 --callgrind-out-file=%t.real %t.plain
// RUN: %python %S/Inputs/read_callgrind.py %t.real | grep '>.* app::' > %t.expected
// RUN: %python %S/Inputs/read_callgrind.py --strict %t.out | grep '>.* app::' | diff %t.expected -
// RUN: FileCheck %s --check-prefix=REAL < %t.expected
// REAL: main -> app::Square::Square(int) 1

namespace app {

struct Shape {
  virtual int area() const { return 0; }
};

struct Square : Shape {
  explicit Square(int side);
  int area() const override { return side * side; }
  int side;
};

// Callers name another symbol, which is an alias of this one.
Square::Square(int side) : side(side) {}

template <class Number> Number fibonacci(Number n) {
  return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

void check(int area) {
  if (area)
    throw area;
}

} // namespace app

int main() {
  const app::Square square(3);
  const app::Shape point;
  int thrown = 0;
  for (int i = 0; i < 10; i++) {
    try {
      app::check((i < 7 ? &square : &point)->area());
    } catch (int) {
      thrown++;
    }
  }
  return thrown + app::fibonacci(10) + app::fibonacci(5L) == 67 ? 0 : 1;
}
