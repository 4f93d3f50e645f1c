#ifndef INSTR_ABI_LINK_HINT_H
#define INSTR_ABI_LINK_HINT_H

/* A symbol that the runtime defines and every instrumented image needs. */
#define INSTR_LINK_HINT "__instr_add_-linstr_to_the_link_command"

#endif
