/* Names and paths come from files and may hold any bytes. These calls make them safe to show. */
#ifndef INSTR_TEXT_H
#define INSTR_TEXT_H

#include <stdbool.h>
#include <stdio.h>

/* Prints control characters, and bytes that are not UTF-8, as \xNN. */
void print_text(FILE *out, const char *text);

/* Returns a copy in which bytes that are not UTF-8 are \xNN. The caller frees it. */
char *to_utf8(const char *text);

/* Returns the C++ name for a linkage name, or else a copy of it. The caller frees it. */
char *demangle(const char *name, bool with_parameters);

#endif
