/* Names and paths come from files and may hold any bytes. These calls make them safe to show. */
#ifndef INSTR_SUPPORT_TEXT_H
#define INSTR_SUPPORT_TEXT_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* Prints control characters, and bytes that are not UTF-8, as \xNN. */
void print_text(FILE *out, const char *text);

/* The same, but also escapes the ASCII characters in `reserved`, which have a meaning in the format
 * being written. */
void print_text_without(FILE *out, const char *text, const char *reserved);

/* Reads a number that is all digits, fits, and is followed by `end`. */
bool parse_decimal(const char *text, char end, uint64_t *number);

/* Cuts the white space off both ends, and returns the new start. */
char *trim(char *text);

/* Like sprintf. The caller frees the result. */
__attribute__((format(printf, 1, 2))) char *formatted(const char *format, ...);

/* Returns a copy in which bytes that are not UTF-8 are \xNN. The caller frees it. */
char *to_utf8(const char *text);

/* Returns the C++ name for a linkage name, or else a copy of it. The caller frees it. */
char *demangle(const char *name, bool with_parameters);

/* The same without parameters, and with `<>` for the arguments of each template. */
char *brief_name(const char *name);

#endif
