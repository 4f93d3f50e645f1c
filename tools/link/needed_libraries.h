/* Finds the shared libraries that a shared library needs, and those that they need. */
#ifndef INSTR_LINK_NEEDED_LIBRARIES_H
#define INSTR_LINK_NEEDED_LIBRARIES_H

#include "support/path_list.h"

/* Asks the dynamic linker `loader`, which runs none of their code. It adds the path of each new one
 * to `needed`, or only its name if it is not to be found. Returns false if it gets no answer. */
bool add_needed_libraries(const char *loader, const char *library, const char *scratch,
                          path_list *needed);

#endif
