/* The functions of libc by which a program changes what the runtime relies on. The plugin watches
 * calls of them in instrumented code, and libinstr.so defines them, to see those of plain code.
 *
 * Each row has a name, its parameters, and an instr_watched_call. Parameters are spelled `i` for an
 * integer, `p` for a pointer and `.` for an ellipsis. */
#ifndef INSTR_ABI_WATCHED_CALLS_H
#define INSTR_ABI_WATCHED_CALLS_H

#include "abi/counters_abi.h"

/* These can install a seccomp filter. */
#define INSTR_FILTER_CALLS(ROW)                                                                    \
  ROW(syscall, "i.", INSTR_CALL_SYSCALL)                                                           \
  ROW(prctl, "i.", INSTR_CALL_PRCTL)

#define INSTR_OTHER_WATCHED_CALLS(ROW)                                                             \
  ROW(setuid, "i", INSTR_CALL_SET_USER)                                                            \
  ROW(seteuid, "i", INSTR_CALL_SET_USER)                                                           \
  ROW(setfsuid, "i", INSTR_CALL_SET_USER)                                                          \
  ROW(setreuid, "ii", INSTR_CALL_SET_USER)                                                         \
  ROW(setresuid, "iii", INSTR_CALL_SET_USER)                                                       \
  ROW(chroot, "p", INSTR_CALL_CONFINE)                                                             \
  ROW(pivot_root, "pp", INSTR_CALL_CONFINE)                                                        \
  ROW(sigaction, "ipp", INSTR_CALL_SIGACTION)                                                      \
  ROW(signal, "ip", INSTR_CALL_SIGNAL)                                                             \
  ROW(bsd_signal, "ip", INSTR_CALL_SIGNAL)                                                         \
  ROW(ssignal, "ip", INSTR_CALL_SIGNAL)                                                            \
  ROW(sysv_signal, "ip", INSTR_CALL_SIGNAL)                                                        \
  ROW(__sysv_signal, "ip", INSTR_CALL_SIGNAL)                                                      \
  ROW(sigset, "ip", INSTR_CALL_SIGNAL)                                                             \
  ROW(sigignore, "i", INSTR_CALL_SIGNAL)                                                           \
  ROW(siginterrupt, "ii", INSTR_CALL_SIGNAL)                                                       \
  ROW(sigprocmask, "ipp", INSTR_CALL_SIGNAL_MASK)                                                  \
  ROW(pthread_sigmask, "ipp", INSTR_CALL_SIGNAL_MASK)                                              \
  ROW(execv, "pp", INSTR_CALL_EXEC)                                                                \
  ROW(execve, "ppp", INSTR_CALL_EXEC)                                                              \
  ROW(execveat, "ipppi", INSTR_CALL_EXEC)                                                          \
  ROW(execvp, "pp", INSTR_CALL_EXEC)                                                               \
  ROW(execvpe, "ppp", INSTR_CALL_EXEC)                                                             \
  ROW(fexecve, "ipp", INSTR_CALL_EXEC)                                                             \
  ROW(posix_spawn, "pppppp", INSTR_CALL_EXEC)                                                      \
  ROW(posix_spawnp, "pppppp", INSTR_CALL_EXEC)                                                     \
  ROW(popen, "pp", INSTR_CALL_EXEC)                                                                \
  ROW(system, "p", INSTR_CALL_EXEC)

#endif
