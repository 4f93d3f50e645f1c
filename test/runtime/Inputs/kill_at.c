/* kill_at N PROGRAM: kills a program just after its Nth system call. Returns 1 if it ended first. */
#include "test.h"

#include <signal.h>
#include <sys/ptrace.h>

int main(int argc, char **argv) {
  EXPECT(argc == 3);
  pid_t child = fork();
  if (child == 0) {
    EXPECT(ptrace(PTRACE_TRACEME, 0, NULL, NULL) == 0);
    execv(argv[2], argv + 2);
    return 127;
  }
  int status = 0;
  EXPECT(waitpid(child, &status, 0) == child && WIFSTOPPED(status));
  /* It stops on the way into each call and on the way out. */
  for (long stops = 2 * strtol(argv[1], NULL, 10); stops > 0; stops--) {
    EXPECT(ptrace(PTRACE_SYSCALL, child, NULL, NULL) == 0 && waitpid(child, &status, 0) == child);
    if (!WIFSTOPPED(status))
      return 1;
  }
  EXPECT(kill(child, SIGKILL) == 0 && waitpid(child, &status, 0) == child);
  return 0;
}
