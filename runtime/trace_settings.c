#include "trace_settings.h"

#include "process.h"
#include "text.h"
#include "trace_select.h"

#include <stdlib.h>

#define DEFAULT_LIMIT (INT64_C(1) << 30)
#define LARGEST_NUMBER (INT64_C(1) << 62)

/* Reads digits and perhaps K, M, G or T. Returns what follows, or NULL. */
static const char *parse_number(const char *text, int64_t *number) {
  const char *start = text;
  int64_t value = 0;
  for (; *text >= '0' && *text <= '9'; text++) {
    if (value > LARGEST_NUMBER / 10)
      return NULL;
    value = value * 10 + (*text - '0');
  }
  if (text == start)
    return NULL;
  static const char units[] = "kmgt";
  for (int unit = 0; units[unit]; unit++) {
    int shift = 10 * (unit + 1);
    if ((*text | ' ') != units[unit])
      continue;
    if (value > LARGEST_NUMBER >> shift)
      return NULL;
    value <<= shift;
    text++;
    break;
  }
  *number = value;
  return text;
}

static bool parse_whole_number(const char *text, int64_t *result) {
  int64_t number = 0;
  const char *rest = parse_number(text, &number);
  if (!rest || *rest)
    return false;
  *result = number;
  return true;
}

static bool parse_switch(const char *text, struct trace_settings *settings) {
  settings->starts_off = string_equal(text, "off") || string_equal(text, "0");
  return settings->starts_off || string_equal(text, "on") || string_equal(text, "1");
}

static bool parse_clock(const char *text, struct trace_settings *settings) {
  settings->exact_clock = string_equal(text, "exact");
  return settings->exact_clock || string_equal(text, "estimated");
}

static bool parse_limit(const char *text, struct trace_settings *settings) {
  int64_t limit = 0;
  if (!parse_whole_number(text, &limit) || !limit)
    return false;
  settings->limit = (uint64_t)limit;
  return true;
}

static bool parse_skip(const char *text, struct trace_settings *settings) {
  return parse_whole_number(text, &settings->skip);
}

static bool parse_burst(const char *text, struct trace_settings *settings) {
  int64_t events = 0;
  const char *rest = parse_number(text, &events);
  if (!rest || !events || *rest != ':' || !parse_whole_number(rest + 1, &settings->burst_gap))
    return false;
  settings->burst_events = events;
  return true;
}

static bool parse_selection(const char *text, struct trace_settings *settings) {
  size_t length = string_length(text);
  bool valid = length + 2 <= sizeof settings->selection;
  for (size_t i = 0; valid && i < length; i++) {
    valid = (i > 0 && text[i - 1] != ',') || instr_is_term(text + i);
    settings->selection[i] = text[i] == ',' ? '\0' : text[i];
  }
  if (!valid)
    settings->selection[0] = '\0';
  return valid;
}

static void read_one(struct trace_settings *settings, const char *name,
                     bool (*parse)(const char *, struct trace_settings *), const char *expected) {
  const char *text = secure_getenv(name);
  if (text && *text && !parse(text, settings))
    print_warning((const char *[]){"ignoring ", name, "=", text, "; expected ", expected, NULL});
}

void trace_settings_read(struct trace_settings *settings) {
  settings->limit = DEFAULT_LIMIT;
  settings->burst_events = LARGEST_NUMBER;
  read_one(settings, "INSTR_TRACE", parse_switch, "on or off");
  read_one(settings, "INSTR_TRACE_CLOCK", parse_clock, "exact or estimated");
  read_one(settings, "INSTR_TRACE_LIMIT", parse_limit, "a size, such as 500M");
  read_one(settings, "INSTR_TRACE_SKIP", parse_skip, "a number of steps");
  read_one(settings, "INSTR_TRACE_BURST", parse_burst, "EVENTS:STEPS");
  read_one(settings, "INSTR_TRACE_ONLY", parse_selection,
           "function=, file= or image= patterns, with commas between");
}
