/* The runtime's own thread-local variables. They differ between libinstr.so and libinstr.a. */
#ifndef INSTR_RUNTIME_OS_TLS_POOL_H
#define INSTR_RUNTIME_OS_TLS_POOL_H

#include <stdbool.h>
#include <stdint.h>

/* True in libinstr.so, which is never unloaded. */
extern const bool runtime_is_shared;

enum { ARENA_BIASES = 8 };

/* The calling thread's bias for an arena of hand-written probes. */
intptr_t *tls_pool_arena_bias(unsigned level);

/* Takes an unused word from a pool in static TLS, and returns the calling thread's copy of it, or
 * NULL. Needs the lock. */
intptr_t *tls_pool_lend(void);

#endif
