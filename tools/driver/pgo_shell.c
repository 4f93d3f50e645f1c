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

/* In seconds: how long a stopped command has to delete its unfinished files. */
static const double time_to_clean_up = 0.5;

/* ---- Signals ---- */

/* One that is ignored, as under nohup, is left out: holding it would make it pending. */
static sigset_t ending_signals(void) {
  sigset_t endings;
  sigemptyset(&endings);
  struct sigaction action;
  for (const int *number = (const int[]){SIGHUP, SIGINT, SIGQUIT, SIGTERM, 0}; *number; number++)
    if (sigaction(*number, NULL, &action) == 0 && action.sa_handler != SIG_IGN)
      sigaddset(&endings, *number);
  return endings;
}

/* SIGCHLD is held too, so that a wait for it cannot miss it. */
static sigset_t held_signals(void) {
  sigset_t held = ending_signals();
  sigaddset(&held, SIGCHLD);
  return held;
}

static void block_signals(bool blocked) {
  sigset_t held = held_signals();
  sigprocmask(blocked ? SIG_BLOCK : SIG_UNBLOCK, &held, NULL);
}

void hold_signals(bool held) {
  static int depth;
  depth += held ? 1 : -1;
  fflush(stdout);
  block_signals(depth > 0);
}

bool is_asked_to_end(void) {
  sigset_t pending;
  sigset_t endings = ending_signals();
  sigpending(&pending);
  sigandset(&pending, &pending, &endings);
  return !sigisemptyset(&pending);
}

int take_ending_signal(void) {
  sigset_t endings = ending_signals();
  int taken = 0;
  for (int next; (next = sigtimedwait(&endings, NULL, &(struct timespec){0})) > 0;)
    taken = next;
  return taken;
}

/* ---- Commands ---- */

static _Noreturn void become_shell(const char *line, run_setup setup) {
  if (setup.deadline)
    setpgid(0, 0);
  block_signals(false);
  signal(SIGPIPE, SIG_DFL);
  signal(SIGXFSZ, SIG_DFL);
  int null = setup.is_quiet || setup.deadline ? open("/dev/null", O_RDWR | O_CLOEXEC) : -1;
  if (null >= 0)
    dup2(null, STDIN_FILENO);
  if (setup.output || setup.is_quiet)
    dup2(setup.output ? setup.output : null, STDOUT_FILENO);
  if (setup.errors)
    dup2(setup.errors, STDERR_FILENO);
  execl("/bin/sh", "sh", "-c", line, NULL);
  fail_on("/bin/sh");
  _exit(EXIT_FAILURE);
}

/* It leaves the child to be waited for. */
static bool has_ended(pid_t child) {
  siginfo_t news = {0};
  return waitid(P_PID, (id_t)child, &news, WEXITED | WNOHANG | WNOWAIT) != 0 || news.si_pid;
}

static bool ends_in_time(pid_t child, double deadline) {
  sigset_t held = held_signals();
  while (!has_ended(child)) {
    double left = fmin(deadline - seconds_now(), 0.5);
    if (left <= 0 || is_asked_to_end())
      return false;
    int number = sigtimedwait(&held, NULL, &(struct timespec){.tv_nsec = (long)(left * 1e9)});
    if (number > 0 && number != SIGCHLD)
      raise(number); /* It stays pending for the caller. */
  }
  return true;
}

static void stop_group(pid_t leader) {
  enum { PAUSE_MICROSECONDS = 10000 };
  kill(-leader, SIGTERM);
  for (double end = seconds_now() + time_to_clean_up;
       seconds_now() < end && (waitpid(leader, NULL, WNOHANG) == 0 || kill(-leader, 0) == 0);)
    usleep(PAUSE_MICROSECONDS);
  kill(-leader, SIGKILL);
  waitpid(leader, NULL, 0);
}

run_result run_in_shell(const char *line, run_setup setup) {
  fflush(stdout);
  double start = seconds_now();
  pid_t child = fork();
  if (child == 0)
    become_shell(line, setup);
  if (child > 0 && setup.deadline) {
    setpgid(child, child);
    if (!ends_in_time(child, setup.deadline)) {
      stop_group(child);
      return (run_result){.status = W_EXITCODE(0, SIGTERM), .was_stopped = true};
    }
  }
  run_result result = {0};
  struct rusage usage;
  if (child < 0 || wait4(child, &result.status, 0, &usage) < 0) {
    fail_on("/bin/sh");
    return (run_result){.status = -1};
  }
  result.took.seconds[WALL_CLOCK] = seconds_now() - start;
  result.took.seconds[CPU_CLOCK] = (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
                                   (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
  return result;
}

bool check_run(const char *option, run_result result) {
  int status = result.status;
  if (status == 0 || status == -1)
    return status == 0;
  char message[96];
  snprintf(message, sizeof message, "the %s command %s %d", option,
           WIFEXITED(status) ? "failed with exit code" : "was ended by signal",
           WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status));
  fail(message);
  return false;
}
