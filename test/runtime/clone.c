// Children that bypass fork and its handlers get counters of their own.
// RUN: %{cc} %s -o %t %{shared}
// DEFINE: %{exact} = %counts %t.fb 2>&1 | FileCheck %s --implicit-check-not=warning \
// DEFINE:   && %python %S/Inputs/shards.py %t.fb --at-least 5 --at-most 5 && rm -r %t.fb
// RUN: %t && %{exact}
// RUN: %{cc} %{pointers} %s -o %t %{shared} && %t && %{exact}
#include "Inputs/test.h"

#include <sched.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/syscall.h>

// CHECK: {{^}}work invoke=5000000{{$}}
COUNTED(work);

static pthread_barrier_t *all_alive;

static int serve(void *unused) {
  pthread_barrier_wait(all_alive);
  repeat(work, 1000000);
  return unused != NULL;
}

static long fork_by_assembly(void) {
#ifdef __aarch64__
  register long result __asm__("x0") = SIGCHLD;
  __asm__ volatile("mov x1, #0; mov x8, %1; svc #0"
                   : "+r"(result)
                   : "i"(SYS_clone)
                   : "x1", "x8", "memory");
#else
  long result = SYS_fork;
  __asm__ volatile("syscall" : "+a"(result) : : "rcx", "r11", "memory");
#endif
  return result;
}

int main(void) {
  all_alive =
      mmap(NULL, sizeof *all_alive, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  pthread_barrierattr_t shared;
  pthread_barrierattr_init(&shared);
  pthread_barrierattr_setpshared(&shared, PTHREAD_PROCESS_SHARED);
  pthread_barrier_init(all_alive, &shared, 5);

  static _Alignas(16) char stack[1 << 16];
  pid_t id = 0;
  EXPECT(clone(serve, stack + sizeof stack, CLONE_PARENT_SETTID | SIGCHLD, NULL, &id) == id);
  if (syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0) == 0 || _Fork() == 0 || fork_by_assembly() == 0)
    _exit(serve(NULL));
  serve(NULL);
  expect_children_succeed();
}
