// The disk fills up under a program whose filter leaves the runtime no way to survive a SIGBUS.
// REQUIRES: namespaces
// UNSUPPORTED: emulated
// RUN: %{cc} -c %S/Inputs/ballast.c -o %t.o && %{cc} %t.o %s %t.o -o %t %{shared} && mkdir %t.fb
// RUN: unshare -Urm bash -ec 'mount -t tmpfs -o size=1g none %t.fb; \
// RUN:   timeout -s KILL 60 %t "mount -o remount,size=1m %t.fb; cp /dev/zero %t.fb/full; true"; \
// RUN:   rm %t.fb/full; cp -r %t.fb %t.copy'
// RUN: %counts %t.copy 2>&1 | FileCheck %s --implicit-check-not=warning
// CHECK: {{^}}work invoke=1000{{$}}
#include "Inputs/test.h"

#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

COUNTED(work);

UNCOUNTED int main(int argc, char **argv) {
  int to_child[2], from_child[2];
  char byte = 0;
  EXPECT(argc == 2 && pipe(to_child) == 0 && pipe(from_child) == 0);
  if (fork() == 0) {
    close(to_child[1]);
    EXPECT(read(to_child[0], &byte, 1) == 1);
    EXPECT(system(argv[1]) == 0); // NOLINT(bugprone-command-processor)
    _exit(write(from_child[1], &byte, 1) != 1);
  }
  close(from_child[1]);
  EXPECT(prctl(PR_SET_SECCOMP, SECCOMP_MODE_STRICT) == 0);
  EXPECT(write(to_child[1], &byte, 1) == 1 && read(from_child[0], &byte, 1) == 1);
  repeat(work, 1000);
  syscall(SYS_exit, 0);
}
