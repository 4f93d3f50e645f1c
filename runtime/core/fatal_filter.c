#include "core/fatal_filter.h"

#include "core/fork.h"
#include "core/image.h"
#include "storage/holes.h"

#include <linux/sched.h>
#include <signal.h>

#define CALL(...) SYS_PADDED(sys_describe_call, __VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)

/* These are the flags with which glibc starts a child and a thread. */
enum {
  CHILD_FLAGS = CLONE_CHILD_CLEARTID | CLONE_CHILD_SETTID | SIGCHLD,
  THREAD_FLAGS = CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SYSVSEM | CLONE_SIGHAND | CLONE_THREAD |
                 CLONE_SETTLS | CLONE_PARENT_SETTID | CLONE_CHILD_CLEARTID
};

static bool allows(const struct sock_filter *code, unsigned length, struct seccomp_data call) {
  return seccomp_code_allows(code, length, &call);
}

/* A filter may look at a mapping's address and size, so this tries a small and a large one. */
static bool allows_recovery(const struct sock_filter *code, unsigned length) {
  const int rights = PROT_READ | PROT_WRITE;
  const int flags = ZEROS_FLAGS | MAP_FIXED;
  return allows(code, length, CALL(rt_sigreturn)) &&
         allows(code, length, CALL(mmap2, this_process, PAGE, rights, flags, -1)) &&
         allows(code, length, CALL(mmap2, this_process, 1 << 30, rights, flags, -1));
}

static bool allows_newcomers(const struct sock_filter *code, unsigned length) {
#ifdef SYS_fork
  if (allows(code, length, CALL(fork)))
    return true;
#endif
  return allows(code, length, CALL(clone3)) || allows(code, length, CALL(clone, CHILD_FLAGS)) ||
         allows(code, length, CALL(clone, THREAD_FLAGS));
}

/* This folder has a link for each thread, and two more. */
static uint32_t spares_needed(const struct sock_filter *code, unsigned length) {
  struct stat threads;
  threads.st_nlink = 0;
  if (allows_newcomers(code, length) || sys_stat(AT_FDCWD, "/proc/self/task", &threads))
    return MAX_SPARES;
  return (uint32_t)threads.st_nlink - 2 + FEWEST_SPARES;
}

void fatal_filter_prepare(const struct sock_filter *code, unsigned length) {
  if (allows_recovery(code, length))
    return;
  uint64_t signals = runtime_lock();
  if (!this_process->sys.faults_are_fatal) {
    this_process->sys.faults_are_fatal = true;
    uint32_t most_spares = spares_needed(code, length);
    for (struct image *image = this_process->images; image; image = image->next)
      if (!image->retired)
        holes_remove(&image->store, most_spares);
  }
  process_unlock(signals);
}
