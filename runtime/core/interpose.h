/* The runtime's own definitions of the functions in abi/watched_calls.h, through which it sees the
 * calls of plain code and those through pointers. Each goes on to the next definition in the
 * loader's order, which is normally libc's.
 *
 * libinstr.a has only those that can install a seccomp filter. In a static program they take the
 * place of libc's, and only these are simple enough to be done without it. */
#ifndef INSTR_RUNTIME_CORE_INTERPOSE_H
#define INSTR_RUNTIME_CORE_INTERPOSE_H

#include <stdbool.h>

/* Whether this is libinstr.so, and comes before libc. It does not if only a library needs it. */
bool interpose_is_in_force(void);

#endif
