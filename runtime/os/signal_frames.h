/* Tells whether the calling thread is running a signal handler. The kernel keeps no record of that,
 * but the registers that it saves on the stack include a word that is always the same. */
#ifndef INSTR_RUNTIME_OS_SIGNAL_FRAMES_H
#define INSTR_RUNTIME_OS_SIGNAL_FRAMES_H

#include <stdbool.h>

/* Also returns true where it cannot tell, as on a stack that libc did not make for the thread, and
 * where an earlier handler has left the word behind. */
bool may_be_in_signal_handler(void);

#endif
