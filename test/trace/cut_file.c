// A program runs on when its trace or its file of dead writes is cut, and its own SIGBUS does not
// end the search for dead writes.
// DEFINE: %{cut} = 'truncate -s 0 %t.fb/*' own-handler
// RUN: %{cc} -O2 %{collect}=memory-trace %s -o %t %runtime && %t %{cut}
// RUN: %{cc} -O2 %{collect}=dead-writes %s -o %t %runtime
// RUN: %{fresh} %t %{cut} 2>&1 | FileCheck %s --check-prefix=STOPPED
// STOPPED: instr: the search for new dead writes stopped
// RUN: %{fresh} %t true own-handler 2>&1 | count 0 && %{pairs} | FileCheck %s
// CHECK: pair 799996 global sink
#include <signal.h>
#include <stdlib.h>

int sink;

static void allow_once(int signal) {
  static int calls;
  if (++calls > 1)
    _Exit(signal);
}

__attribute__((noinline)) static void overwrite(int value) {
  sink = value;
}

int main(int argc, char **argv) {
  if (argc > 2 && (signal(SIGBUS, allow_once) == SIG_ERR || raise(SIGBUS) != 0))
    return 1;
  if (system(argv[1]) != 0) // NOLINT(bugprone-command-processor)
    return 1;
  for (int i = 0; i < 200000; i++)
    overwrite(i);
}
