/* Starting a copy of the runtime. */
#ifndef INSTR_RUNTIME_CORE_START_H
#define INSTR_RUNTIME_CORE_START_H

#include "os/process.h"

/* Does nothing after the first call. Needs a working libc. */
void runtime_start(void);

/* True for a copy of libinstr.a inside a shared library. */
bool runtime_can_be_unloaded(void);

/* For a copy that has just started and has no images: works on the state that an earlier, unloaded
 * copy has left behind, and frees its own. */
void runtime_resume(struct process *left_behind);

#endif
