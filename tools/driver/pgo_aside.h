/* Makes any build system make some files again, by renaming each to NAME.instr-old. A file that the
 * build does not make again gets its name back, so nothing is lost. */
#ifndef INSTR_DRIVER_PGO_ASIDE_H
#define INSTR_DRIVER_PGO_ASIDE_H

#include "support/path_list.h"

#include <time.h>

/* The caller frees the result. */
char *name_when_aside(const char *path);

/* Adds the files that it renamed to `moved`, and skips what is no longer an object, archive or
 * program. put_back() must follow, even after a failure. Each prints why it failed. */
bool set_aside(const path_list *files, path_list *moved);

/* Deletes the old files that the build has replaced, and adds the others to `restored`. */
bool put_back(const path_list *moved, path_list *restored);

/* make does not miss a file that is .SECONDARY, but does replace one that is out of date. So this
 * dates each file back to 1970, and returns the true times, which restore_dates() takes over. */
struct timespec *backdate(const path_list *files);

/* Gives the files that were not made again their times back, and adds them to `unchanged`. */
void restore_dates(const path_list *files, struct timespec *times, path_list *unchanged);

#endif
