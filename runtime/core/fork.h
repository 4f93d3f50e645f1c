/* Noticing that the process is a forked child, and moving it to shards of its own. */
#ifndef INSTR_RUNTIME_CORE_FORK_H
#define INSTR_RUNTIME_CORE_FORK_H

#include "os/process.h"

/* Takes the runtime's lock, and first deals with a fork that has not been noticed yet. */
uint64_t runtime_lock(void);

/* Deals with such a fork now. Where there was none, it normally makes no system call. */
void fork_notice(void);

/* The child's handler for pthread_atfork. */
void fork_handle_child(void);

/* Calls `next`, which is clone, so that the child has shards of its own before `body` runs. */
typedef int clone_function(int (*body)(void *), void *stack, int flags, void *argument, ...);
int fork_clone(clone_function *next, int (*body)(void *), void *stack, int flags, void *argument,
               void *parent_id, void *tls, void *child_id);

/* Makes every key of every target table stale, since addresses may have new meanings. */
void change_target_salts(void);

#endif
