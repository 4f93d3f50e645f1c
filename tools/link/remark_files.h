/* Has a link with LTO save its remarks, for `instr report`. */
#ifndef INSTR_LINK_REMARK_FILES_H
#define INSTR_LINK_REMARK_FILES_H

#include "support/process.h"

/* Each does nothing if `file` is NULL. */
void add_remark_options(word_list *words, const char *file);

/* Removes what an earlier link, or a failed one, saved under that name. */
void remove_remark_files(const char *file);

#endif
