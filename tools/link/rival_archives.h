/* GNU ld takes a symbol from the first archive after the reference to it, and lld from the first on
 * the whole line. They can differ only if several archives define it. */
#ifndef INSTR_LINK_RIVAL_ARCHIVES_H
#define INSTR_LINK_RIVAL_ARCHIVES_H

#include "link/link_line.h"

/* Whether two archives have a strong definition of one symbol. The C library's own do not count. */
bool has_rival_archives(const link_line *line);

#endif
