/* Creating a file so that it appears whole or not at all, with the folders and locks that this
 * needs. */
#ifndef INSTR_RUNTIME_OS_ATOMIC_FILE_H
#define INSTR_RUNTIME_OS_ATOMIC_FILE_H

#include <stdbool.h>
#include <stdint.h>

enum { FILE_NAME_SIZE = 128, STEM_SIZE = 80 };

/* Writes "<stem>-<hash>.instr", with "-<number>" after the hash unless that is 0. */
void file_name(char name[FILE_NAME_SIZE], const char *stem, uint64_t hash, unsigned number);

/* Returns a descriptor for the folder, making it and its parents if need be. `path` is changed
 * during the call. */
int folder_open(char *path);

/* Locks the file against other processes, even those that share its open file description. */
int file_lock(int fd);
void file_unlock(int fd);

/* A draft is the file "<name>.tmp". All writers of `name` take turns with the same draft, so one
 * that a killed process leaves behind is reused by the next. Returns a descriptor for an empty,
 * locked draft. Unless `replace` is set, fails with -EEXIST if `name` has appeared meanwhile. */
int draft_open(int folder, const char *name, bool replace);

/* Renames the draft to `name`, or removes it if `error` is set. Closes it, and returns the error.
 */
int draft_finish(int folder, const char *name, int fd, int error);

/* Removes a leftover draft. The caller knows that `name` exists, so nobody needs the draft. */
void draft_remove(int folder, const char *name);

#endif
