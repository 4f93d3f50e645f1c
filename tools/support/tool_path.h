/* Finds the tools that come with Clang. */
#ifndef INSTR_SUPPORT_TOOL_PATH_H
#define INSTR_SUPPORT_TOOL_PATH_H

/* Where this Clang would find the tool: beside itself, or else in PATH. The caller frees it. */
char *tool_path(const char *clang, const char *name);

#endif
