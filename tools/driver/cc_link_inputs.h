/* Finds the files that a compiler's command line gives the linker. */
#ifndef INSTR_DRIVER_CC_LINK_INPUTS_H
#define INSTR_DRIVER_CC_LINK_INPUTS_H

#include "driver/cc_arguments.h"

/* Its objects, archives and shared libraries, but not those that -l finds in the system's folders.
 * The caller frees the list. */
path_list link_inputs_of(const compiler_arguments *line);

#endif
