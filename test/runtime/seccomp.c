// A seccomp filter that the plain program lives under kills neither the training build nor its
// counts, whatever threads, children and calls into libraries come after it.
// DEFINE: %{exact} = 2>&1 | count 0 && %counts %t.fb 2>&1 \
// DEFINE:   | FileCheck %s --implicit-check-not=warning
// RUN: %{plain-cc} %s -o %t.plain && %t.plain prctl
// RUN: %{cc} %s -o %t %{shared}
// RUN: %t prctl %{exact} -D#RUNS=1
// RUN: size=$(stat -c %%s %t.fb/*)
// RUN: %t syscall %{exact} -D#RUNS=2
// RUN: test $size = $(stat -c %%s %t.fb/*) && rm -r %t.fb
// RUN: %if m32 %{ %{cc} %s -o %t.32 %{static32} && %t.32 prctl %{exact} -D#RUNS=1 && rm -r %t.fb %}
//
// The same when plain code installs it.
// RUN: %{cc} %{pointers} %s -o %t.pointers %{shared}
// RUN: %t.pointers prctl %{exact} -D#RUNS=1 && rm -r %t.fb
// RUN: %{cc} %{pointers} %s -o %t.pointers %{static}
// RUN: %t.pointers syscall %{exact} -D#RUNS=1 && rm -r %t.fb
// RUN: %{cc} %{pointers} %s -o %t.pointers -static %{static} && %t.pointers prctl
// RUN: %counts %t.fb | grep -x 'work invoke=8000000' && rm -r %t.fb
//
// The runtime makes no system call at exit, even if it has not seen the filter being installed.
// RUN: %t unseen && %{check} --check-prefix=UNSEEN
// UNSEEN: {{^}}work invoke=1000000{{$}}
#include "Inputs/filters.h"
#include "Inputs/test.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <string.h>

// CHECK-DAG: {{^}}work invoke=[[#mul(RUNS,8000000)]]{{$}}
COUNTED(work);

// What glibc needs for threads on stacks that the program supplies, and for fork.
static struct sock_filter threads_and_children[] = {LOAD_NUMBER,
                                                    ALLOW(clone),
                                                    ALLOW(clone3),
                                                    ALLOW(exit),
                                                    ALLOW(exit_group),
                                                    ALLOW(futex),
                                                    ALLOW(rseq),
                                                    ALLOW(rt_sigaction),
                                                    ALLOW(rt_sigprocmask),
                                                    ALLOW(set_robust_list),
                                                    ALLOW(brk),
                                                    ALLOW(getrandom),
                                                    ALLOW(wait4),
                                                    KILL};
static struct sock_filter only_exit[] = {LOAD_NUMBER, ALLOW(exit_group), KILL};

// CHECK-DAG: {{^}}serve icall {{.*}} total=[[#mul(RUNS,8)]] strlen=[[#mul(RUNS,8)]]{{$}}
NOINLINE void *serve(void *unused) {
  size_t (*volatile outside)(const char *) = strlen;
  outside("");
  repeat(work, 1000000);
  return unused;
}

static void serve_in_two_threads(void) {
  static _Alignas(4096) char stack[1 << 18];
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstack(&attributes, stack, sizeof stack);
  pthread_t thread;
  EXPECT(pthread_create(&thread, &attributes, serve, NULL) == 0);
  serve(NULL);
  join_thread(thread);
}

int main(int argc, char **argv) {
  EXPECT(argc == 2 && prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
  EXPECT(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, NULL) == -1);
  if (strcmp(argv[1], "unseen") == 0) {
    void *libc = dlopen(LIBC_SO, RTLD_NOW);
    int (*unseen)(int, ...) = (int (*)(int, ...))dlsym(libc, "prctl");
    EXPECT(unseen(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, PROGRAM(only_exit)) == 0);
    repeat(work, 1000000);
    return 0;
  }
  if (strcmp(argv[1], "prctl") == 0)
    EXPECT(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, PROGRAM(threads_and_children)) == 0);
  else
    EXPECT(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, PROGRAM(threads_and_children)) == 0);
  fork();
  fork();
  serve_in_two_threads();
  expect_children_succeed();
}
