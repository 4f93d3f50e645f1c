/* Each image that links libinstr.a may have its own copy of the runtime, to which no symbol leads.
 * The copies find each other through an ELF note, and share one struct process. */
#ifndef INSTR_RUNTIME_CORE_RUNTIME_COPIES_H
#define INSTR_RUNTIME_CORE_RUNTIME_COPIES_H

#include "os/process.h"

struct runtime_copy {
  struct process *process;
  void (*handle_sigbus)(void); /* Installs this copy's handler. */
};

/* Returns a copy that has been published, or NULL. */
const struct runtime_copy *copies_find(void);

/* Lets other copies find this one, or with NULL stops that. */
void copies_publish(const struct runtime_copy *copy);

#endif
