/* Names files by LLVM_PROFILE_FILE, for images that were built with Clang's -fprofile-generate; see
 * abi/profile_files.h. The results that are static last until the next call, under the process's
 * lock. */
#ifndef INSTR_RUNTIME_STORAGE_PROFILE_FILE_H
#define INSTR_RUNTIME_STORAGE_PROFILE_FILE_H

#include "os/atomic_file.h"

/* Returns the folder that the value of create= stands for. */
const char *profile_file_folder(const char *compiled_in);

/* Copies the pattern for the names in that folder. It is empty if files have instr's own names. */
void profile_file_pattern(const char *compiled_in, char pattern[FILE_NAME_SIZE]);

/* Like file_name(), which it calls if the pattern is empty. Returns false if the name is too long.
 */
bool profile_file_name(char name[FILE_NAME_SIZE], const char *pattern, const char *stem,
                       uint64_t hash, unsigned number);

#endif
