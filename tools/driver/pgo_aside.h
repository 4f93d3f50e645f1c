/* Makes any build system make some files again, by renaming each to NAME.instr-old. A file that the
 * build does not make again gets its name back, so nothing is lost. */
#ifndef INSTR_DRIVER_PGO_ASIDE_H
#define INSTR_DRIVER_PGO_ASIDE_H

#include "support/path_list.h"

/* Adds the files that it renamed to `moved`, and skips what is no longer an object, archive or
 * program. put_back() must follow, even after a failure. Each prints why it failed. */
bool set_aside(const path_list *files, path_list *moved);

/* Deletes the old files that the build has replaced, and adds the others to `restored`. */
bool put_back(const path_list *moved, path_list *restored);

#endif
