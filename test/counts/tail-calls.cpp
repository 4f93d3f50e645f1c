// A destructor that does nothing leaves a plain build's call in tail position, cleanup and all.
// RUN: %clangxx -O2 %s -o %t.plain && (ulimit -s 256 && %t.plain 200000)
// RUN: %clangxx -O2 %create=%t.fb %s -o %t %runtime -Xclang -llvm-verify-each
// RUN: (ulimit -s 256 && %t 200000)
// RUN: %counts %t.fb | FileCheck %s --check-prefix=DEEP
// RUN: rm -r %t.fb && %t 20 && %counts %t.fb | FileCheck %s
// DEEP: descend invoke=400002
// CHECK: _ZN5GuardD2Ev invoke=42
// CHECK: descend call {{.*}} callee=descend entry=40 exit=20
#include <cstdlib>

struct Guard {
  ~Guard() {}
};

bool failing;

__attribute__((noinline)) int finish() {
  if (failing)
    throw 1;
  return 7;
}

extern "C" __attribute__((noinline)) int descend(long n) {
  const Guard guard;
  return n == 0 ? finish() : descend(n - 1);
}

int main(int argc, char **argv) {
  const long n = std::strtol(argv[argc - 1], nullptr, 10);
  try {
    if (descend(n) != 7)
      return 1;
    failing = true;
    descend(n);
  } catch (int) {
    return failing ? 0 : 1;
  }
  return 1;
}
