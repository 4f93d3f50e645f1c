#ifndef INSTR_LINK_TOOL_PATH_H
#define INSTR_LINK_TOOL_PATH_H

/* Where this Clang would find the tool: beside itself, or else in PATH. The caller frees it. */
char *tool_path(const char *clang, const char *name);

#endif
