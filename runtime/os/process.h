/* What the runtime knows about the whole process. All copies of the runtime in it share this state.
 *
 * One lock guards it. The holder has signals blocked and calls nothing that could be instrumented.
 * A fork does not wait for the lock, so whatever a child needs is changed in an order that leaves
 * it usable at every step. */
#ifndef INSTR_RUNTIME_OS_PROCESS_H
#define INSTR_RUNTIME_OS_PROCESS_H

#include "os/process_identity.h"
#include "os/sys.h"
#include "os/warning.h"

#include <linux/limits.h>
#include <stdatomic.h>

struct image;
struct lanes;

/* The kernel zeroes this page in the child of any kind of fork, but not of vfork. */
struct fork_page {
  _Atomic uintptr_t lock_holder; /* A thread pointer, or 0. */
  atomic_int lock_is_awaited;
  unsigned lock_depth;
  bool settled; /* The shards are this process's own, not its parent's. */
};

/* What the program believes about SIGBUS; see core/sigbus.h. */
struct sigbus_state {
  uintptr_t handler; /* The runtime's, from whichever copy installed it last; or 0. */
  struct kernel_sigaction program_action;
  atomic_bool edits_masks;         /* SIGBUS has been taken out of some mask. */
  atomic_bool masks_are_unclear;   /* The program has blocked SIGSEGV without SIGBUS. */
  _Atomic uint64_t edited_actions; /* The signals whose sa_mask SIGBUS has been taken out of. */
};

struct process {
  union {
    struct fork_page page;
    char whole_page[LARGEST_PAGE];
  };
  uint64_t seal; /* Lets a later copy of the runtime recognise the state. */
  bool page_is_wiped;
  bool secure;        /* Runs with privileges that its user lacks. */
  bool is_interposed; /* Calls of libc reach libinstr.so first; see core/interpose.c. */
  bool warned;
  struct owner self;
  uint64_t host; /* A hash of the kernel's boot id and the user; in minimal mode, of the run. */
  uint64_t random;
  struct image *images;
  struct lanes *lanes;
  struct sigbus_state sigbus;
  char start_folder[PATH_MAX];  /* The working folder at the start; empty if unknown. */
  char chosen_folder[PATH_MAX]; /* By instr_set_folder; empty if none. */
  struct sys_state sys;
};

/* NULL until this copy of the runtime has started. */
extern struct process *this_process;

/* Makes the state. It outlives a copy of the runtime that is unloaded. Needs a working libc. */
struct process *process_create(void);

/* Makes `process` the state that this copy of the runtime works on. */
void process_use(struct process *process);

/* Returns the signal mask for process_unlock. A thread may take the lock again while it holds it.
 */
uint64_t process_lock(void);
void process_unlock(uint64_t signals);

/* Takes the lock without blocking signals, and so usually without any system call. */
uint64_t process_lock_quietly(void);

/* True in a signal handler that has interrupted the runtime, whose state may be half changed. */
bool process_is_locked_by_caller(void);

/* For a child that is known to have a single thread: nobody is left to release the lock. */
void process_break_lock(void);

/* Whether this is a forked child that still has its parent's shards. */
bool process_has_forked(void);

/* Records the new identity of a forked child. */
void process_settle(void);

/* In a new child: whether the caller is the thread that forked. It need not be, if the fork went
 * unnoticed until the child had started more threads. */
bool process_caller_forked(void);

/* Whether the caller is a child of vfork, which runs in its parent's memory. */
bool process_is_borrowed(void);

/* The calling thread's id, or UNKNOWN_THREAD in a child of vfork or under a strict seccomp filter.
 */
enum { UNKNOWN_THREAD = -1 };
int process_thread_id(void);
bool process_has_thread(int id);

uint64_t process_random(void);

/* Warns that `folder` failed with the negated errno value `error`. Only the first call prints. */
void process_warn(const char *folder, int error);

/* Writes `path`, made absolute against `base` or else the working folder, to PATH_MAX bytes. */
int absolute_path(const char *base, const char *path, char *result);

/* Writes the absolute path of the feedback folder to PATH_MAX bytes. `compiled_in` is the one that
 * the plugin was given, which has the lowest precedence. */
int process_choose_folder(const char *compiled_in, char *result);

/* Has the kernel zero a private page in any forked child. Returns whether it will. */
bool wipe_on_fork(void *page);

#endif
