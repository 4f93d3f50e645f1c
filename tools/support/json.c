#include "support/json.h"

#include "support/memory.h"
#include "support/text.h"

#include <inttypes.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

static FILE *stream_of(const json_writer *json) {
  return json->out ? json->out : stdout;
}

static FILE *start_value(json_writer *json, const char *key) {
  FILE *out = stream_of(json);
  if (json->needs_comma)
    fputs_unlocked(json->needs_newline || json->for_page ? "," : ", ", out);
  if (json->needs_newline)
    putc_unlocked('\n', out);
  if (key) {
    putc_unlocked('"', out);
    fputs_unlocked(key, out);
    fputs_unlocked(json->for_page ? "\":" : "\": ", out);
  }
  json->needs_comma = true;
  json->needs_newline = false;
  return out;
}

void write_open(json_writer *json, const char *key, char bracket) {
  putc_unlocked(bracket, start_value(json, key));
  json->needs_comma = false;
}

void write_close(json_writer *json, char bracket) {
  if (json->needs_newline)
    putc_unlocked('\n', stream_of(json));
  putc_unlocked(bracket, stream_of(json));
  json->needs_comma = true;
  json->needs_newline = false;
}

void write_break(json_writer *json) {
  json->needs_newline = true;
}

void write_unsigned(json_writer *json, const char *key, uint64_t number) {
  fprintf(start_value(json, key), "%" PRIu64, number);
}

void write_signed(json_writer *json, const char *key, int64_t number) {
  fprintf(start_value(json, key), "%" PRId64, number);
}

void write_real(json_writer *json, const char *key, double number) {
  fprintf(start_value(json, key), "%.9g", number);
}

/* Escapes each `<`, so that no string can end the script element that holds the data. */
static int write_for_page(const char *piece, size_t size, void *out) {
  for (const char *bracket; (bracket = memchr(piece, '<', size)); piece = bracket + 1) {
    fwrite_unlocked(piece, 1, (size_t)(bracket - piece), out);
    fputs_unlocked("\\u003C", out);
    size -= (size_t)(bracket + 1 - piece);
  }
  fwrite_unlocked(piece, 1, size, out);
  return 0;
}

void write_string(json_writer *json, const char *key, const char *text) {
  FILE *out = start_value(json, key);
  json_t *string = json_string(text);
  if (!string) {
    char *valid = to_utf8(text);
    string = checked(json_string(valid));
    free(valid);
  }
  /* Escaping all but ASCII also keeps the C1 control characters from reaching a terminal. */
  size_t flags = JSON_ENCODE_ANY | JSON_ENSURE_ASCII;
  if (json->for_page)
    json_dump_callback(string, write_for_page, out, flags);
  else
    json_dumpf(string, out, flags);
  json_decref(string);
}

void write_owned_string(json_writer *json, const char *key, char *text) {
  write_string(json, key, text);
  free(text);
}

void write_literal(json_writer *json, const char *key, const char *text) {
  fputs_unlocked(text, start_value(json, key));
}
