#include "json.h"

#include "command.h"
#include "text.h"

#include <inttypes.h>
#include <jansson.h>
#include <stdlib.h>

static void start_value(json_writer *json, const char *key) {
  if (json->needs_comma)
    fputs_unlocked(json->needs_newline ? "," : ", ", stdout);
  if (json->needs_newline)
    putchar_unlocked('\n');
  if (key) {
    putchar_unlocked('"');
    fputs_unlocked(key, stdout);
    fputs_unlocked("\": ", stdout);
  }
  *json = (json_writer){.needs_comma = true};
}

void write_open(json_writer *json, const char *key, char bracket) {
  start_value(json, key);
  putchar_unlocked(bracket);
  json->needs_comma = false;
}

void write_close(json_writer *json, char bracket) {
  if (json->needs_newline)
    putchar_unlocked('\n');
  putchar_unlocked(bracket);
  *json = (json_writer){.needs_comma = true};
}

void write_break(json_writer *json) {
  json->needs_newline = true;
}

void write_unsigned(json_writer *json, const char *key, uint64_t number) {
  start_value(json, key);
  printf("%" PRIu64, number);
}

void write_signed(json_writer *json, const char *key, int64_t number) {
  start_value(json, key);
  printf("%" PRId64, number);
}

void write_string(json_writer *json, const char *key, const char *text) {
  start_value(json, key);
  json_t *string = json_string(text);
  if (!string) {
    char *valid = to_utf8(text);
    string = checked(json_string(valid));
    free(valid);
  }
  /* As ASCII, the C1 controls cannot reach a terminal either. */
  json_dumpf(string, stdout, JSON_ENCODE_ANY | JSON_ENSURE_ASCII);
  json_decref(string);
}

void write_literal(json_writer *json, const char *key, const char *text) {
  start_value(json, key);
  fputs_unlocked(text, stdout);
}
