/* Surviving a mapped file that fails, while the program keeps its own view of SIGBUS.
 *
 * Touching a mapped page raises SIGBUS if the file has been cut, or if a copy-on-write file system
 * has no room for the page. The runtime's handler then puts other pages there. Any other SIGBUS
 * goes to the action that the program chose.
 *
 * A fault kills a thread that has SIGBUS blocked, so the runtime also takes SIGBUS out of masks
 * that block it together with SIGSEGV, as those from sigfillset do. SIGSEGV in a mask then stands
 * for both, which stays true as masks are inherited, saved and restored.
 *
 * Around each call by which the program sets or reads an action or a mask, a `reveal` function puts
 * the program's own setting in the kernel, and a `conceal` function takes it back afterwards. */
#ifndef INSTR_RUNTIME_CORE_SIGBUS_H
#define INSTR_RUNTIME_CORE_SIGBUS_H

#include "os/process.h"

/* For the action of SIGBUS itself. The second also installs the handler for the first time. */
void sigbus_reveal_action(void);
void sigbus_conceal_action(void);

/* For the calling thread's mask. */
void sigbus_reveal_mask(void);
void sigbus_conceal_mask(void);

/* For the mask that the handler of another signal runs with. */
void sigbus_reveal_handler_mask(int signal);
void sigbus_conceal_handler_mask(int signal);

/* Returns the mask that a thread should really have, given one that it has inherited. */
uint64_t sigbus_edit_inherited_mask(uint64_t mask);

/* Minimal mode makes no call about signals until these say that the filter must allow it. The first
 * then installs the handler. */
void sigbus_allow_actions(void);
void sigbus_allow_masks(void);

/* Whether the installed handler is in this copy of the runtime. */
bool sigbus_is_handled_here(void);

#endif
