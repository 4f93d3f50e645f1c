/* Finds the rest of the tree that this command is part of, and a Clang that fits it. */
#ifndef INSTR_CC_TOOLCHAIN_H
#define INSTR_CC_TOOLCHAIN_H

#include <stdbool.h>

typedef struct {
  char *prefix; /* Holds bin/ and lib/. */
  char *plugin;
  char *clang;
} toolchain;

/* `clang` is the user's choice, or NULL. On failure, prints why and returns false. Either way the
 * caller frees *tools. */
bool find_toolchain(const char *clang, toolchain *tools);
void free_toolchain(toolchain *tools);

/* Returns `path` as seen from the root. It need not exist. The caller frees it. */
char *absolute_path(const char *path);

/* Prints "instr: error: SUBJECT: " and the text of errno, and returns false. */
bool fail_on(const char *subject);

#endif
