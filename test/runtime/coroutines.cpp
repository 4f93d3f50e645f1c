// A coroutine and a fiber that move to another thread must count in that thread's block. The thread
// that they left runs the same code meanwhile, so sharing a shard would lose counts.
// RUN: %{cxx} -std=c++20 %s -o %t %{shared}
// RUN: %t && %{check}
#include "Inputs/test.h"

#include <coroutine>
#include <ucontext.h>

enum { TRIPS = 3000000 };

static volatile int never;

// CHECK-DAG: {{^}}spin loop {{.*}} positive=6 back=17999994 iterate=18000000 out=6
extern "C" __attribute__((always_inline)) inline void spin() {
  for (int i = 0; i < TRIPS; i++)
    if (never)
      getppid();
}

struct task {
  struct promise_type {
    task get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_never initial_suspend() { return {}; }
    std::suspend_never final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() {}
  };
  std::coroutine_handle<> handle;
};

// CHECK-DAG: {{^}}_Z9coroutinev invoke=3{{$}}
task coroutine() {
  co_await std::suspend_always{};
  spin();
}

static void *resume(void *address) {
  std::coroutine_handle<>::from_address(address).resume();
  return nullptr;
}

struct fiber {
  ucontext_t own, caller;
  char stack[1 << 16];
};

static fiber fibers[4];

// The last fiber is never resumed.
// CHECK-DAG: {{^}}fiber_body call {{.*}} callee=swapcontext entry=4 exit=3{{$}}
extern "C" void fiber_body(int i) {
  swapcontext(&fibers[i].own, &fibers[i].caller);
  spin();
}

static void *enter(void *argument) {
  fiber *target = static_cast<fiber *>(argument);
  swapcontext(&target->caller, &target->own);
  return nullptr;
}

static void *start_fiber(int i) {
  getcontext(&fibers[i].own);
  fibers[i].own.uc_stack = {fibers[i].stack, 0, sizeof fibers[i].stack};
  fibers[i].own.uc_link = &fibers[i].caller;
  makecontext(&fibers[i].own, reinterpret_cast<void (*)()>(fiber_body), 1, i);
  enter(&fibers[i]);
  return &fibers[i];
}

static void race(void *(*body)(void *), void *first, void *second, void *third) {
  pthread_t threads[] = {start_thread(body, first), start_thread(body, second)};
  body(third);
  for (pthread_t thread : threads)
    join_thread(thread);
}

int main() {
  race(resume, coroutine().handle.address(), coroutine().handle.address(),
       coroutine().handle.address());
  race(enter, start_fiber(0), start_fiber(1), start_fiber(2));
  start_fiber(3);
}
