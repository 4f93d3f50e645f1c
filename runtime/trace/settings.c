#include "trace/settings.h"

#include "abi/trace_select.h"
#include "os/process.h"
#include "os/strings.h"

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
  static const char suffixes[] = "kmgt";
  for (int suffix = 0; suffixes[suffix]; suffix++) {
    int shift = 10 * (suffix + 1);
    if ((*text | ' ') != suffixes[suffix])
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
  settings->samples = string_equal(text, "sampled");
  settings->exact_clock = settings->samples || string_equal(text, "exact");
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

/* Commas and line ends separate the terms. */
static bool parse_selection(const char *text, struct trace_settings *settings) {
  char *next = settings->selection;
  for (const char *start = text, *end = text; next && *end; start = end + 1) {
    for (end = start; *end && *end != ',' && *end != '\n' && *end != '\r';)
      end++;
    next = instr_copy_term(next, (struct instr_span){start, end});
  }
  if (!next)
    settings->selection[0] = '\0';
  return next != NULL;
}

static void read_one(struct trace_settings *settings, const char *name,
                     bool (*parse)(const char *, struct trace_settings *), const char *expected) {
  const char *given = secure_getenv(name);
  if (!given)
    return;
  /* A selection of this size leaves room for the empty term that ends it. */
  char buffer[INSTR_SELECTION_SIZE - 1];
  struct text value = text_start(buffer, sizeof buffer);
  struct instr_span span = instr_trim((struct instr_span){given, given + string_length(given)});
  text_add_bytes(&value, span.start, (size_t)(span.end - span.start));
  if (value.cut)
    print_warning((const char *[]){"ignoring ", name, ", which is too long", NULL});
  else if (value.size && !parse(buffer, settings))
    print_warning((const char *[]){"ignoring ", name, "=", buffer, "; expected ", expected, NULL});
}

void trace_settings_read(struct trace_settings *settings) {
  settings->limit = DEFAULT_LIMIT;
  settings->burst_events = LARGEST_NUMBER;
  read_one(settings, "INSTR_TRACE", parse_switch, "on or off");
  read_one(settings, "INSTR_TRACE_CLOCK", parse_clock, "exact, sampled or estimated");
  read_one(settings, "INSTR_TRACE_LIMIT", parse_limit, "a size, such as 500M");
  read_one(settings, "INSTR_TRACE_SKIP", parse_skip, "a number of steps");
  read_one(settings, "INSTR_TRACE_BURST", parse_burst, "EVENTS:STEPS");
  read_one(settings, "INSTR_TRACE_ONLY", parse_selection,
           "function=, file= or image= patterns, with commas between");
}
