/* Each image that links libinstr.a may have a copy of the runtime that no symbol leads to. The
 * copies find each other by an ELF note. */
#ifndef INSTR_RUNTIME_COPIES_H
#define INSTR_RUNTIME_COPIES_H

#include "process.h"

/* Makes this copy visible, and takes over the folders that an earlier one has settled on. */
void copies_join(void);

/* Calls `visit` for each copy, while no image can be unloaded. Returns the first error. */
int copies_visit(int (*visit)(struct process *process, void *context), void *context);

#endif
