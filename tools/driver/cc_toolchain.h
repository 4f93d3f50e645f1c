/* Finds the plugin and the runtime that were installed with this command, and a Clang that fits. */
#ifndef INSTR_DRIVER_CC_TOOLCHAIN_H
#define INSTR_DRIVER_CC_TOOLCHAIN_H

#include "driver/cc_arguments.h"

#include <stdbool.h>

typedef struct {
  char *prefix; /* Holds bin/ and lib/. */
  char *plugin;
  char *clang;
} toolchain;

/* Returns the folder that holds bin/ and lib/, which the caller frees, or NULL after printing why.
 */
char *find_prefix(void);

/* `clang` is the user's choice, or NULL. On failure, prints why and returns false. Either way the
 * caller frees *tools. */
bool find_toolchain(const char *clang, toolchain *tools);
void free_toolchain(toolchain *tools);

/* Returns the folder with the runtime for the line's target, which the caller frees. */
char *runtime_folder(const toolchain *tools, const compiler_arguments *line);

/* Returns false, after printing why, if that runtime was not installed. */
bool check_runtime(const toolchain *tools, const compiler_arguments *line);

/* Makes `path` absolute. The file need not exist. The caller frees the result. */
char *absolute_path(const char *path);

#endif
