/* Working under a seccomp filter that was there before the runtime started.
 *
 * Such a filter cannot be read, and may kill the process for any system call. But the dynamic
 * loader has just opened, read, examined, mapped and closed files under it. So in minimal mode the
 * runtime does its work with those calls and `write`, and asks /proc about processes.
 *
 * That leaves no way to lock a file against other programs, so each run has files of its own. Its
 * forked children share them, through a lock in shared memory. */
#ifndef INSTR_RUNTIME_OS_MINIMAL_CALLS_H
#define INSTR_RUNTIME_OS_MINIMAL_CALLS_H

#include <stdatomic.h>
#include <stdbool.h>

struct minimal_mode {
  bool is_on;
  /* The program has been seen to make these calls, so the runtime may as well. */
  atomic_bool may_set_actions;
  atomic_bool may_set_masks;
  atomic_long *file_lock; /* The id of the process that has it, or 0. NULL if memory was out. */
};

/* Decides whether minimal mode is needed. Makes only calls that it would allow. */
bool minimal_mode_is_needed(void);

void minimal_mode_start(struct minimal_mode *mode);

/* Has the effect of a system call, or fails with -EPERM. */
long minimal_call(const struct minimal_mode *mode, long number, long a, long b, long c, long d,
                  long e, long f);

/* Returns -EAGAIN if a page can be read, -EFAULT if it cannot, and -EPERM if that is unknown. */
long minimal_probe_page(const void *page);

#endif
