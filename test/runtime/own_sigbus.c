// A program's own SIGBUS has the same effects as in the plain build.
// RUN: %{plain-cc} %s -o %t.plain && %t.plain > %t.expected && FileCheck %s < %t.expected
// RUN: %{cc} %s -o %t %{shared} && %t | diff %t.expected -
// RUN: %{cc} %{pointers} %s -o %t %{shared} && %t | diff %t.expected -
// RUN: %{plain-cc} %S/inherited_filter.c -o %t.launch && %t.launch lax %t | diff %t.expected -
// RUN: %if m32 %{ %{cc} %s -o %t %{static32} && %t | diff %t.expected - %}
#include "Inputs/test.h"

#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>

static volatile char *beyond_file;
static sigjmp_buf escape;
static char other_stack[1 << 16];

static void fault(void) {
  *beyond_file = 1;
}

static int is_blocked(int signal) {
  sigset_t mask;
  pthread_sigmask(SIG_BLOCK, NULL, &mask);
  return sigismember(&mask, signal);
}

static void block_all(void) {
  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_BLOCK, &all, NULL);
}

static void check_and_escape(int signal, siginfo_t *info, void *context) {
  EXPECT(signal == SIGBUS && info->si_addr == beyond_file && context);
  EXPECT((size_t)((char *)&signal - other_stack) < sizeof other_stack);
  EXPECT(is_blocked(SIGBUS) && is_blocked(SIGUSR1) && !is_blocked(SIGUSR2));
  siglongjmp(escape, 1);
}

static void do_nothing(int signal) {
  (void)signal;
}

// CHECK: handled: 0
static void handled(void) {
  sigaltstack(&(stack_t){.ss_sp = other_stack, .ss_size = sizeof other_stack}, NULL);
  struct sigaction action = {.sa_sigaction = check_and_escape, .sa_flags = SA_SIGINFO | SA_ONSTACK};
  sigaddset(&action.sa_mask, SIGUSR1);
  struct sigaction old;
  EXPECT(sigaction(SIGBUS, &action, &old) == 0 && old.sa_handler == SIG_DFL);
  EXPECT(sigaction(SIGBUS, NULL, &old) == 0 && old.sa_sigaction == check_and_escape);
  for (volatile int i = 0; i < 2; i++)
    if (!sigsetjmp(escape, 1)) {
      fault();
      _exit(1);
    }
}

// CHECK-NEXT: fault: 7
// CHECK-NEXT: sent: 7
static void sent(void) {
  kill(getpid(), SIGBUS);
}

// CHECK-NEXT: handled_once: 7
static void handled_once(void) {
  sigaction(SIGBUS, &(struct sigaction){.sa_handler = do_nothing, .sa_flags = SA_RESETHAND}, NULL);
  fault();
}

// CHECK-NEXT: ignored_fault: 7
static void ignored_fault(void) {
  EXPECT(signal(SIGBUS, SIG_IGN) == SIG_DFL);
  fault();
}

// CHECK-NEXT: ignored_across_exec: 0
static void ignored_across_exec(void) {
  EXPECT(signal(SIGBUS, SIG_IGN) == SIG_DFL && raise(SIGBUS) == 0);
  execl("/bin/sh", "sh", "-c", "kill -BUS $$", NULL);
}

// CHECK-NEXT: blocked_fault: 7
static void blocked_fault(void) {
  EXPECT(signal(SIGBUS, _exit) == SIG_DFL);
  block_all();
  fault();
}

static void *expect_blocked(void *unused) {
  EXPECT(is_blocked(SIGBUS));
  return unused;
}

// CHECK-NEXT: awaited: 0
static void awaited(void) {
  block_all();
  join_thread(start_thread(expect_blocked, NULL));
  kill(getpid(), SIGBUS);
  sigset_t set;
  EXPECT(sigpending(&set) == 0 && sigismember(&set, SIGBUS));
  int signal = 0;
  EXPECT(sigwait(&set, &signal) == 0 && signal == SIGBUS);
  sigemptyset(&set);
  sigprocmask(SIG_SETMASK, &set, NULL);
  EXPECT(!is_blocked(SIGBUS));
}

// CHECK-NEXT: mask_of_other_handler: 0
static void mask_of_other_handler(void) {
  struct sigaction action = {.sa_handler = do_nothing};
  sigfillset(&action.sa_mask);
  sigaction(SIGUSR1, &action, NULL);
  EXPECT(sigaction(SIGUSR1, NULL, &action) == 0 && sigismember(&action.sa_mask, SIGBUS));
}

static void report(const char *name, void (*scenario)(void)) {
  if (fork() == 0) {
    scenario();
    _exit(0);
  }
  int status = 0;
  wait(&status);
  printf("%s: %d\n", name, status & ~WCOREFLAG);
}

#define REPORT(scenario) report(#scenario, scenario)

int main(void) {
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
  beyond_file = mmap(NULL, 1, PROT_WRITE, MAP_SHARED, memfd_create("empty", 0), 0);
  EXPECT(beyond_file != MAP_FAILED);
  REPORT(handled);
  REPORT(fault);
  REPORT(sent);
  REPORT(handled_once);
  REPORT(ignored_fault);
  REPORT(ignored_across_exec);
  REPORT(blocked_fault);
  REPORT(awaited);
  REPORT(mask_of_other_handler);
}
