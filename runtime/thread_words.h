/* The runtime's own thread-local variables: the one part that is compiled apart for libinstr.so and
 * for libinstr.a. */
#ifndef INSTR_RUNTIME_THREAD_WORDS_H
#define INSTR_RUNTIME_THREAD_WORDS_H

#include <stdbool.h>
#include <stdint.h>

/* True in libinstr.so, which is never unloaded. */
extern const bool runtime_is_shared;

enum { ARENA_BIASES = 8 };

/* The calling thread's bias for an arena of hand-written probes. */
intptr_t *thread_words_arena(unsigned level);

/* The calling thread's copy of a word in static TLS that nobody has had, or NULL. Needs the lock.
 */
intptr_t *thread_words_lend(void);

#endif
