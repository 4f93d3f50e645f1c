/* What one copy of the runtime knows about the whole process.
 *
 * One lock guards all of the runtime's state. Its holder has signals blocked and calls nothing that
 * could be instrumented. A fork does not wait for it, so whatever a child needs is changed in an
 * order that leaves it usable at every step. */
#ifndef INSTR_RUNTIME_PROCESS_H
#define INSTR_RUNTIME_PROCESS_H

#include "owner.h"
#include "sys.h"

#include <linux/limits.h>
#include <stdatomic.h>

struct image;

/* The kernel zeroes this in the child of any kind of fork, but not of vfork. */
struct fork_page {
  _Alignas(PAGE) atomic_int lock;
  bool settled; /* The blocks are this process's own. */
};

struct process {
  struct fork_page *page; /* NULL until started. */
  bool page_is_wiped;
  bool secure; /* Runs with privileges that its user lacks. */
  bool warned;
  struct owner self;
  uint64_t host; /* Stands for the running kernel and the user. */
  uint64_t random;
  struct image *images;
  char start_folder[PATH_MAX];  /* The working folder at the start; empty if unknown. */
  char chosen_folder[PATH_MAX]; /* By instr_set_folder; empty if none. */
};

/* This copy's. Code that has an image must use the image's, which may be another copy's. */
extern struct process this_process;

/* Sets up this_process the first time, and returns whether this was it. Needs a working libc. */
bool process_start(void);

/* Returns the signal mask for process_unlock. */
uint64_t process_lock(struct process *process);
void process_unlock(struct process *process, uint64_t signals);

/* For a child that is known to have a single thread: nobody is left to release the lock. */
void process_break_lock(struct process *process);

/* Whether this is a child that still has its parent's blocks. */
bool process_has_forked(const struct process *process);
void process_settle(struct process *process);

/* The calling thread's id, or UNKNOWN_THREAD in a child of vfork, which borrows a thread. */
enum { UNKNOWN_THREAD = -1 };
int process_thread_id(const struct process *process);
bool process_has_thread(const struct process *process, int id);

uint64_t process_random(struct process *process);

/* Says, once in the process's life, that `folder` failed with the negated errno value `error`. */
void process_warn(struct process *process, const char *folder, int error);

/* Writes "instr: " and the parts, up to a NULL, as one line on stderr. */
void print_warning(const char *const *parts);

/* Writes `path`, made absolute against `base` or else the working folder, to PATH_MAX bytes. */
int absolute_path(const char *base, const char *path, char *result);

#endif
