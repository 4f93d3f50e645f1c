/* A seccomp filter is fatal if it forbids the calls with which the runtime recovers from a SIGBUS.
 */
#ifndef INSTR_RUNTIME_CORE_FATAL_FILTER_H
#define INSTR_RUNTIME_CORE_FATAL_FILTER_H

#include "os/seccomp.h"

/* If the filter that is about to be installed is fatal, makes sure that a full disk raises no
 * SIGBUS from now on. A filter without instructions refuses every call. */
void fatal_filter_prepare(const struct sock_filter *code, unsigned length);

#endif
