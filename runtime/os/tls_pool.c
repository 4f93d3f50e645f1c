#include "os/tls_pool.h"

#include "abi/trace_abi.h"

#include <stddef.h>

#ifdef INSTR_SHARED_RUNTIME
const bool runtime_is_shared = true;

/* When dlopen brings in the runtime, this takes a third of the static TLS that glibc has spare. */
enum { POOL_SIZE = 64 };

static _Thread_local intptr_t words[ARENA_BIASES + POOL_SIZE]
    __attribute__((tls_model("initial-exec")));

intptr_t *tls_pool_lend(void) {
  static unsigned lent;
  return lent < POOL_SIZE ? &words[ARENA_BIASES + lent++] : NULL;
}
#else
const bool runtime_is_shared = false;

/* Inside a library, the initial-exec model would force all its variables into static TLS. */
static _Thread_local intptr_t words[ARENA_BIASES];

intptr_t *tls_pool_lend(void) {
  return NULL;
}
#endif

/* Traced libraries find each thread's state through these, so that no variable of their own need
 * be in static TLS. Each copy of the runtime keeps to its own. */
#define PROTECTED __attribute__((visibility("protected")))
static struct instr_trace_thread blank_trace_thread;
static struct instr_dead_thread blank_dead_thread;
PROTECTED _Thread_local struct instr_trace_thread *__instr_trace_thread_common =
    &blank_trace_thread;
PROTECTED _Thread_local struct instr_dead_thread *__instr_dead_thread_common = &blank_dead_thread;

intptr_t *tls_pool_arena_bias(unsigned level) {
  return &words[level];
}
