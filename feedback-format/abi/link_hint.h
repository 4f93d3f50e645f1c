#ifndef INSTR_ABI_LINK_HINT_H
#define INSTR_ABI_LINK_HINT_H

/* The runtime defines this symbol and every instrumented image refers to it, so that its name
 * appears in the linker's error when the runtime is missing. */
#define INSTR_LINK_HINT "__instr_add_-linstr_to_the_link_command"

#endif
