/* Finds and runs the linkers and the other tools that come with Clang. */
#ifndef INSTR_LINK_LLVM_TOOLS_H
#define INSTR_LINK_LLVM_TOOLS_H

#include "link/link_line.h"
#include "support/process.h"

#include <stdio.h>

/* Where the line's Clang would find the tool for its target: beside itself, or else in PATH. The
 * caller frees it. */
char *find_tool(const link_line *line, const char *name);

/* Runs a command as run_program does, but leaves what it printed in the folder `scratch`. */
int run_quietly(char *const *words, const char *scratch);

/* Runs a command in one of those ways, and frees it. The words go in a response file, since there
 * may be very many. */
int run_tool(word_list *words, const char *scratch, bool quietly);

/* Opens the "output" or the "errors" of the last quiet run. Returns NULL if it cannot. */
FILE *open_tool_stream(const char *scratch, const char *name);

#endif
