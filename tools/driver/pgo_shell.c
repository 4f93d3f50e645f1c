#include "driver/pgo_shell.h"

#include "support/command.h"
#include "support/messages.h"

#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static double cpu_of_children(void) {
  struct rusage usage;
  getrusage(RUSAGE_CHILDREN, &usage);
  return (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
         (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
}

static sigset_t ending_signals(void) {
  sigset_t endings;
  sigemptyset(&endings);
  sigaddset(&endings, SIGHUP);
  sigaddset(&endings, SIGINT);
  sigaddset(&endings, SIGQUIT);
  sigaddset(&endings, SIGTERM);
  return endings;
}

void hold_signals(bool held) {
  sigset_t endings = ending_signals();
  sigprocmask(held ? SIG_BLOCK : SIG_UNBLOCK, &endings, NULL);
}

bool is_asked_to_end(void) {
  sigset_t pending;
  sigset_t endings = ending_signals();
  sigpending(&pending);
  sigandset(&pending, &pending, &endings);
  return !sigisemptyset(&pending);
}

static _Noreturn void become_shell(const char *line, bool quiet) {
  hold_signals(false);
  signal(SIGPIPE, SIG_DFL);
  signal(SIGXFSZ, SIG_DFL);
  int null = quiet ? open("/dev/null", O_RDWR | O_CLOEXEC) : -1;
  if (null >= 0) {
    dup2(null, STDIN_FILENO);
    dup2(null, STDOUT_FILENO);
  }
  execl("/bin/sh", "sh", "-c", line, NULL);
  fail_on("/bin/sh");
  _exit(EXIT_FAILURE);
}

static bool run(const char *option, const char *line, bool quiet) {
  fflush(stdout);
  pid_t child = fork();
  if (child == 0)
    become_shell(line, quiet);
  int status = 0;
  if (child < 0 || waitpid(child, &status, 0) < 0)
    return fail_on(option);
  if (status == 0)
    return true;
  char message[96];
  snprintf(message, sizeof message, "the %s command %s %d", option,
           WIFEXITED(status) ? "failed with exit code" : "was ended by signal",
           WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status));
  fail(message);
  return false;
}

bool run_shell(const char *option, const char *line) {
  return run(option, line, false);
}

bool time_shell(const char *option, const char *line, long repeat, timing *best) {
  *best = (timing){INFINITY, INFINITY};
  for (long i = 0; i < repeat; i++) {
    timing start = {seconds_now(), cpu_of_children()};
    if (!run(option, line, true))
      return false;
    *best = (timing){fmin(best->wall, seconds_now() - start.wall),
                     fmin(best->cpu, cpu_of_children() - start.cpu)};
  }
  return true;
}
