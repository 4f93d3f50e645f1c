/* Finds the files that a run wrote beside the one that LLVM_PROFILE_FILE named. */
#ifndef INSTR_SUPPORT_PROFILE_SIBLINGS_H
#define INSTR_SUPPORT_PROFILE_SIBLINGS_H

#include "support/path_list.h"

/* They hold the counts of other images; see abi/profile_files.h. The caller frees the list. */
path_list siblings_of(const char *path);

#endif
