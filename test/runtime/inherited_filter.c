// A launcher's filter kills for every system call that the plain program does not make. The
// training build lives under it too, and counts exactly, in threads and children as well.
// DEFINE: %{exact} = 2>&1 | count 0 && %counts %t.fb 2>&1 \
// DEFINE:   | FileCheck %s --implicit-check-not=warning
// RUN: %{plain-cc} %s -o %t.plain && %t.plain strict %t.plain
// RUN: %{cc} %s -o %t %{shared} && mkdir %t.fb
// RUN: %t.plain strict %t %{exact} -D#RUNS=1
// RUN: %python %S/Inputs/shards.py %t.fb --at-least 4 --at-most 4
// RUN: %t.plain strict %t %{exact} -D#RUNS=2
// RUN: cd %t.fb && env INSTR_FEEDBACK=. %t.plain strict %t %{exact} -D#RUNS=3
// RUN: cd / && rm -r %t.fb
//
// A program without threads or children needs only the loader's calls, and write.
// RUN: mkdir %t.fb && env ALONE=1 %t.plain bare %t && %counts %t.fb | grep -x 'work invoke=100000'
// RUN: rm -r %t.fb
//
// A file that may not grow does not end the program either.
// RUN: mkdir %t.small && (ulimit -f 1 && INSTR_FEEDBACK=%t.small %t.plain strict %t) 2>&1 \
// RUN:   | grep 'File too large'
//
// Under a filter that allows everything, a missing folder is made.
// RUN: %t.plain lax %t %{exact} -D#RUNS=1 && rm -r %t.fb
// RUN: %if m32 %{ %{cc} %s -o %t.32 %{static32} && %t.plain lax %t.32 %{exact} -D#RUNS=1 %}
// RUN: rm -rf %t.fb
//
// In a container, whose first process has the filter too, all runs add to one file.
// RUN: %if namespaces %{ unshare -Urmpf --mount-proc %t.plain lax /bin/sh -c '%t; %t; exit' \
// RUN:   %{exact} -D#RUNS=2 && ls %t.fb | count 1 %}
#include "Inputs/filters.h"
#include "Inputs/test.h"

#include <string.h>

#ifdef __x86_64__
#define PROCESSORS_CALLS ALLOW(arch_prctl), ALLOW(access), ALLOW(newfstatat)
#elif defined(__aarch64__)
#define PROCESSORS_CALLS ALLOW(faccessat), ALLOW(newfstatat), ALLOW(uname)
#else
#define PROCESSORS_CALLS KILL
#endif
#define LOADERS_CALLS                                                                              \
  PROCESSORS_CALLS, ALLOW(execve), ALLOW(brk), ALLOW(mmap), ALLOW(openat), ALLOW(fstat),           \
      ALLOW(read), ALLOW(pread64), ALLOW(close), ALLOW(set_tid_address), ALLOW(set_robust_list),   \
      ALLOW(rseq), ALLOW(mprotect), ALLOW(prlimit64), ALLOW(munmap), ALLOW(write),                 \
      ALLOW(exit_group)

static struct sock_filter bare[] = {LOAD_NUMBER, LOADERS_CALLS, KILL};
// This adds what glibc needs for threads and for fork.
static struct sock_filter strict[] = {LOAD_NUMBER,           LOADERS_CALLS, ALLOW(getrandom),
                                      ALLOW(clone),          ALLOW(clone3), ALLOW(rt_sigaction),
                                      ALLOW(rt_sigprocmask), ALLOW(futex),  ALLOW(madvise),
                                      ALLOW(exit),           ALLOW(wait4),  KILL};
static struct sock_filter lax[] = {BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};

// CHECK-DAG: {{^}}work invoke=[[#mul(RUNS,1000000)]]{{$}}
COUNTED(work);

// CHECK-DAG: {{^}}serve icall {{.*}} total=[[#mul(RUNS,10)]] strlen=[[#mul(RUNS,10)]]{{$}}
NOINLINE void *serve(void *unused) {
  size_t (*volatile outside)(const char *) = strlen;
  outside("");
  repeat(work, 100000);
  return unused;
}

static void serve_in_two_threads(void) {
  pthread_t thread = start_thread(serve, NULL);
  serve(NULL);
  join_thread(thread);
}

int main(int argc, char **argv) {
  if (argc > 2) {
    EXPECT(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    const struct sock_fprog *filter = strcmp(argv[1], "bare") == 0     ? PROGRAM(bare)
                                      : strcmp(argv[1], "strict") == 0 ? PROGRAM(strict)
                                                                       : PROGRAM(lax);
    EXPECT(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, filter) == 0);
    return execv(argv[2], argv + 2);
  }
  if (getenv("ALONE"))
    return serve(NULL) != NULL;
  serve_in_two_threads();
  // Each child takes over the shards of the one before.
  for (int i = 0; i < 4; i++) {
    if (fork() == 0) {
      serve_in_two_threads();
      _exit(0);
    }
    expect_children_succeed();
  }
}
