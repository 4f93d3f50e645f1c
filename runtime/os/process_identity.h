/* Identifies the process that owns an extent of a tally file, and tells whether it is still alive.
 */
#ifndef INSTR_RUNTIME_OS_PROCESS_IDENTITY_H
#define INSTR_RUNTIME_OS_PROCESS_IDENTITY_H

#include <stdbool.h>
#include <stdint.h>

/* This is stored in instr_extent.owner, which is all zeros if the extent has no owner. */
struct owner {
  uint64_t pid;           /* 0 also if a seccomp filter keeps the process from asking. */
  uint64_t pid_namespace; /* 0 if unknown. */
  uint64_t nonce;         /* New after exec, inherited by fork. */
  uint64_t state;         /* The address of that process's struct process. */
};

/* Fills in the calling process's pid and namespace. */
void owner_identify(struct owner *self);

bool owner_is_self(const struct owner *owner, const struct owner *self);

/* Also returns false for a process in another pid namespace. Only its lock on the extent protects
 * such an owner. */
bool owner_is_alive(const struct owner *owner, const struct owner *self);

#endif
