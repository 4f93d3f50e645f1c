/* A tuning file has a choice on each line, and comments that start with #. Users may edit it. Each
 * function prints why it failed. */
#ifndef INSTR_DRIVER_CHOICES_FILE_H
#define INSTR_DRIVER_CHOICES_FILE_H

#include "driver/choices.h"
#include "support/path_list.h"

/* The files must not contradict each other. */
bool read_choice_files(const path_list *files, choice_set *set);

/* Makes the file, which may be missing, say `set` in place of `old`. Lines about other choices and
 * comments stay as they are. */
bool update_choice_file(const char *path, choice_set old, choice_set set);

#endif
