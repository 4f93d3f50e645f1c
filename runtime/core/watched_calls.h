/* What the runtime does around the program's calls that affect it. */
#ifndef INSTR_RUNTIME_CORE_WATCHED_CALLS_H
#define INSTR_RUNTIME_CORE_WATCHED_CALLS_H

#include "abi/watched_calls.h"

/* Prepares for a call with these first arguments. Returns the token for __instr_after_call. */
uintptr_t watch_call(enum instr_watched_call kind, uintptr_t a, uintptr_t b, uintptr_t c,
                     uintptr_t d);

#endif
