/* Writes JSON as a stream. Jansson only quotes the strings; it cannot build the document, as its
 * integers stop at 2^63 - 1. In each call, `key` is the member's name, or NULL for a list's
 * element. */
#ifndef INSTR_SUPPORT_JSON_H
#define INSTR_SUPPORT_JSON_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* A zeroed writer writes to standard output. */
typedef struct {
  FILE *out;
  bool for_page; /* Compact, and safe within a script element. */
  bool needs_comma;
  bool needs_newline;
} json_writer;

/* `bracket` is one of {, [, ] and }. */
void write_open(json_writer *json, const char *key, char bracket);
void write_close(json_writer *json, char bracket);

/* Puts the next value on a line of its own. */
void write_break(json_writer *json);

void write_unsigned(json_writer *json, const char *key, uint64_t number);
void write_signed(json_writer *json, const char *key, int64_t number);
void write_real(json_writer *json, const char *key, double number); /* It must be finite. */
void write_string(json_writer *json, const char *key, const char *text);

/* Frees `text`. */
void write_owned_string(json_writer *json, const char *key, char *text);

/* `text` is already JSON. */
void write_literal(json_writer *json, const char *key, const char *text);

#endif
