/* The choices that go with the feedback NAME.instr are kept in NAME.tuning, beside it. */
#ifndef INSTR_SUPPORT_TUNING_FILES_H
#define INSTR_SUPPORT_TUNING_FILES_H

#include "support/path_list.h"

/* The file need not exist. The caller frees the result. */
char *tuning_file_for(const char *feedback_file);

/* Adds the one beside a feedback file, or all those in a folder, to `found`. Returns false if
 * `feedback` is a file that has none. */
bool find_tuning_files(const char *feedback, path_list *found);

#endif
