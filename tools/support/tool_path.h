/* Finds the tools that come with Clang. */
#ifndef INSTR_SUPPORT_TOOL_PATH_H
#define INSTR_SUPPORT_TOOL_PATH_H

/* Where this Clang would find the tool: beside itself, or else in PATH. `target_option` is a
 * --target= or NULL. The caller frees the result. */
char *tool_path(const char *clang, const char *target_option, const char *name);

#endif
