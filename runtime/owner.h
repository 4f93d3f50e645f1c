/* Who counts in a block of a tally file, and whether they are still there. */
#ifndef INSTR_RUNTIME_OWNER_H
#define INSTR_RUNTIME_OWNER_H

#include <stdbool.h>
#include <stdint.h>

/* As stored in instr_extent.owner. A block that nobody owns has zeros. */
struct owner {
  uint64_t pid;           /* 0 also if a seccomp filter keeps the process from asking. */
  uint64_t pid_namespace; /* 0 if unknown. */
  uint64_t nonce;         /* New after exec, inherited by fork. */
  uint64_t state;         /* The address of that process's struct process. */
};

/* Fills in the calling process's pid and namespace. */
void owner_identify(struct owner *self);

bool owner_is_self(const struct owner *owner, const struct owner *self);

/* False also for a process that we cannot see, which only its lock on the block protects. */
bool owner_is_alive(const struct owner *owner, const struct owner *self);

#endif
