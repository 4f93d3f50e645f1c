// The disk is full, before or after a filter leaves the runtime no way to survive a SIGBUS. Then a
// thread counts on pages that it has not touched, and a child takes a spare shard.
// REQUIRES: namespaces
// UNSUPPORTED: emulated
// RUN: %{cc} -c %S/Inputs/ballast.c -o %t.o && %{cc} %t.o %s %t.o -o %t %{shared} && mkdir %t.fb
// DEFINE: %{run} = unshare -Urm bash -ec 'mount -t tmpfs -o size=1g none %t.fb; \
// DEFINE:   timeout -s KILL 60 %t "mount -o remount,size=1m %t.fb; cp /dev/zero %t.fb/full; true" \
// DEFINE:   "$@"; rm %t.fb/full; rm -rf %t.copy; cp -r %t.fb %t.copy' -
// RUN: for call in mmap sigreturn all; do %{run} $call after && %counts %t.copy 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=warning || exit; done
// CHECK: {{^}}work invoke=2000{{$}}
// RUN: %{run} mmap before && %instr dump %t.copy 2>&1 | grep 'some counts are missing'
//
// The program's own SIGBUS still ends it, though the runtime cannot restore the default action.
// RUN: bash -c 'timeout -s KILL 60 %t; test $? = 135'
#include "Inputs/forbid.h"

#include <string.h>
#include <sys/mman.h>

COUNTED(work);

UNCOUNTED static int read_beyond_file(void) {
  const volatile char *page = mmap(NULL, 1, PROT_READ, MAP_SHARED, memfd_create("empty", 0), 0);
  forbid(SYS_rt_sigaction);
  return *page;
}

UNCOUNTED static void enter_sandbox(const char *forbidden) {
  if (strcmp(forbidden, "all") == 0)
    EXPECT(prctl(PR_SET_SECCOMP, SECCOMP_MODE_STRICT) == 0);
  else
    forbid(strcmp(forbidden, "mmap") == 0 ? SYS_mmap : SYS_rt_sigreturn);
}

UNCOUNTED int main(int argc, char **argv) {
  if (argc == 1)
    return read_beyond_file();
  int to_child[2], from_child[2];
  char byte = 0;
  EXPECT(argc == 4 && pipe(to_child) == 0 && pipe(from_child) == 0);
  if (fork() == 0) {
    close(to_child[1]);
    EXPECT(read(to_child[0], &byte, 1) == 1);
    EXPECT(system(argv[1]) == 0); // NOLINT(bugprone-command-processor)
    _exit(write(from_child[1], &byte, 1) != 1);
  }
  close(from_child[1]);
  int fills_first = strcmp(argv[3], "before") == 0;
  if (!fills_first)
    enter_sandbox(argv[2]);
  EXPECT(write(to_child[1], &byte, 1) == 1 && read(from_child[0], &byte, 1) == 1);
  if (fills_first)
    enter_sandbox(argv[2]);
  int may_fork = strcmp(argv[2], "all") != 0;
  pid_t child = may_fork ? fork() : 0;
  repeat(work, may_fork ? 1000 : 2000);
  if (child)
    expect_children_succeed();
  syscall(SYS_exit, 0);
}
