// A coroutine's sites count across its suspensions, whether it is split before or after lowering.
// RUN: %same_counts %t %clangxx -std=c++20 %s
// RUN: FileCheck %s < %t.counts
#include <coroutine>
#include <cstdio>
#include <initializer_list>

struct Numbers {
  struct promise_type {
    int value = 0;
    Numbers get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_always initial_suspend() { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    std::suspend_always yield_value(int next) {
      value = next;
      return {};
    }
    void return_void() {}
    void unhandled_exception() {}
  };
  std::coroutine_handle<promise_type> handle;
};

// CHECK: _Z5evensi invoke=2
// CHECK: _Z5evensi branch {{.*}} taken=7 not_taken=6
// CHECK: _Z5evensi loop {{.*}} zero=0 positive=2 back=11 iterate=13 out=1 exit=1
// Inlined, it would need no heap, and so make fewer calls.
__attribute__((noinline)) Numbers evens(int limit) {
  for (int i = 0; i < limit; i++)
    if (i % 2 == 0)
      co_yield i;
}

int main() {
  for (const int wanted : {2, 100}) {
    const auto handle = evens(10).handle;
    for (int i = 0; i < wanted && !handle.done(); i++) {
      handle.resume();
      printf("%d\n", handle.promise().value);
    }
    handle.destroy();
  }
}
