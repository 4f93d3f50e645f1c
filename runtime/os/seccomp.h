/* Copies of the seccomp filters that the program has installed.
 *
 * A filter may kill the process for a system call that the plain program never makes. So the
 * runtime runs each of its own calls through these copies first, and leaves out those that would
 * not pass. A filter that was installed for one thread is taken to hold for all of them. */
#ifndef INSTR_RUNTIME_OS_SECCOMP_H
#define INSTR_RUNTIME_OS_SECCOMP_H

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stdatomic.h>
#include <stdbool.h>

/* The kernel accepts no more instructions than this over all of a thread's filters. */
enum { SECCOMP_INSTRUCTIONS = 32768, SECCOMP_FILTERS = 256 };

struct seccomp_filters {
  atomic_uint count;
  unsigned instruction_count;
  struct seccomp_filter {
    atomic_bool active;
    unsigned first;
    unsigned length; /* A filter without instructions refuses every call. */
  } filters[SECCOMP_FILTERS];
  struct sock_filter instructions[SECCOMP_INSTRUCTIONS];
};

/* Records a filter, or one that refuses everything if `length` is 0. Returns its number, for
 * seccomp_withdraw. The caller holds the runtime's lock. */
unsigned seccomp_add(struct seccomp_filters *all, const struct sock_filter *code, unsigned length);

/* Forgets a filter that the kernel did not accept. */
void seccomp_withdraw(struct seccomp_filters *all, unsigned number);

/* Tries a call on a filter that has not been recorded. */
bool seccomp_code_allows(const struct sock_filter *code, unsigned length,
                         const struct seccomp_data *call);

bool seccomp_is_active(const struct seccomp_filters *all);
bool seccomp_allows(const struct seccomp_filters *all, const struct seccomp_data *call);

#endif
