/* perf prints a sample as `PERIOD EVENT: FRAME`, or with its stack as `PERIOD EVENT:`, a line for
 * each frame, and a blank line. A frame is `ADDRESS SYMBOL+OFFSET (IMAGE)`. */
#include "report/perf_samples.h"

#include "support/count.h"
#include "support/dynamic_array.h"
#include "support/messages.h"
#include "support/process.h"
#include "support/text.h"
#include "support/text_file.h"

#include <search.h>
#include <string.h>

typedef struct {
  const call_graph *graph;
  perf_samples *samples;
  void *known; /* A tsearch() tree of this file's addresses. */

  /* The sample being read. */
  uint64_t weight; /* 0 once it has been counted. */
  sampled_address *innermost;
  sampled_address *latest;
} reading;

bool is_perf_file(const char *path) {
  return file_starts_with(path, "PERFILE2");
}

static int by_text(const void *left, const void *right) {
  return strcmp(((const sampled_address *)left)->text, ((const sampled_address *)right)->text);
}

/* Those of the kernel are in brackets. A system library's own functions may have any name. */
static bool may_be_program(const char *image) {
  static const char *const system[] = {"libc.so", "libm.so", "ld-linux", "libstdc++.so"};
  for (size_t i = 0; i < sizeof system / sizeof *system; i++)
    if (strncmp(basename(image), system[i], strlen(system[i])) == 0)
      return false;
  return *image == '/';
}

static sampled_address parse_frame(const call_graph *graph, const char *text) {
  sampled_address frame = {.text = formatted("%s", text)};
  char *rest = NULL;
  frame.address = strtoull(text, &rest, 16);
  rest += *rest == ' ';
  const char *image = strstr(rest, " (");
  frame.symbol = checked(strndup(rest, image ? (size_t)(image - rest) : strlen(rest)));
  frame.image = image ? formatted("%.*s", (int)strlen(image) - 3, image + 2) : formatted("%s", "");
  char *offset = strstr(frame.symbol, "+0x");
  if (offset) {
    frame.offset = strtoull(offset + 1, NULL, 16);
    *offset = '\0';
  }
  const graph_node *owner =
      may_be_program(frame.image) ? find_function(graph, frame.symbol, "") : NULL;
  if (owner)
    frame.where = frame.call_site = (place){.owner = owner, .file = owner->position.file};
  return frame;
}

static sampled_address *address_of(reading *state, char *text) {
  sampled_address key = {.text = text};
  sampled_address **found = (sampled_address **)tfind(&key, &state->known, by_text);
  if (found)
    return *found;
  sampled_address *fresh = allocate(1, sizeof *fresh);
  *fresh = parse_frame(state->graph, text);
  checked(tsearch(fresh, &state->known, by_text));
  perf_samples *all = state->samples;
  all->addresses =
      (sampled_address **)with_room((void *)all->addresses, all->count, sizeof(void *));
  return all->addresses[all->count++] = fresh;
}

static void end_sample(reading *state) {
  if (state->innermost)
    state->innermost->weight = fb_add_counts(state->innermost->weight, state->weight);
  state->weight = 0;
  state->innermost = state->latest = NULL;
}

static void add_to_call(sampled_address *caller, const sampled_address *callee, uint64_t weight) {
  size_t i = 0;
  while (i < caller->call_count && caller->calls[i].callee != callee)
    i++;
  if (i == caller->call_count)
    APPENDED(caller->calls, caller->call_count) = (sampled_call){callee, 0};
  caller->calls[i].weight = fb_add_counts(caller->calls[i].weight, weight);
}

/* Frames come innermost first, and the first that is in the program ends the sample. */
static void take_frame(reading *state, char *text) {
  text += strspn(text, " \t");
  if (!*text || !state->weight)
    return;
  sampled_address *frame = address_of(state, text);
  if (!state->innermost)
    state->innermost = frame;
  if (frame->where.owner && state->latest) {
    add_to_call(frame, state->latest, state->weight);
    state->weight = 0;
  }
  state->latest = frame;
  if (frame->where.owner)
    end_sample(state);
}

static void take_line(reading *state, char *line) {
  line[strcspn(line, "\n")] = '\0';
  if (*line == '\t') {
    take_frame(state, line);
    return;
  }
  end_sample(state);
  char *event = NULL;
  uint64_t period = strtoull(line, &event, 10);
  event += strspn(event, " ");
  char *end = strstr(event, ": ");
  if (!period || !end)
    return;
  *end = '\0';
  if (!state->samples->event)
    state->samples->event = formatted("%s", event);
  if (strcmp(event, state->samples->event) != 0)
    return;
  state->samples->sample_count++;
  state->weight = period;
  take_frame(state, end + 1);
}

static void keep(void *borrowed) {
  (void)borrowed;
}

static bool read_script(const char *script, const call_graph *graph, perf_samples *samples) {
  FILE *file = fopen(script, "re");
  if (!file)
    return fail_on(script);
  reading state = {.graph = graph, .samples = samples};
  char *line = NULL;
  for (size_t capacity = 0; getline(&line, &capacity, file) > 0;)
    take_line(&state, line);
  end_sample(&state);
  tdestroy(state.known, keep);
  free(line);
  fclose(file);
  return true;
}

static bool fail_as_perf_did(const char *path, const char *errors) {
  size_t size = 0;
  fb_error error;
  char *text = read_text_file(errors, &size, &error);
  char *cause = formatted("'perf script' finds no samples in it%s%.*s", size ? ": " : "",
                          text ? (int)strcspn(text, "\n") : 0, text ? text : "");
  fail_because(path, cause);
  free(cause);
  free(text);
  return false;
}

bool read_perf_file(const char *path, const char *scratch, const call_graph *graph,
                    perf_samples *samples) {
  char *input = formatted("--input=%s", path);
  char *script = formatted("%s/script", scratch);
  char *errors = formatted("%s/errors", scratch);
  char *words[] = {"perf",          "script",      input, "--fields=event,period,ip,sym,symoff,dso",
                   "--no-demangle", "--no-inline", NULL};
  uint64_t before = samples->sample_count;
  int status = run_program(words, script, errors);
  bool is_read = status != -1 && read_script(script, graph, samples);
  if (is_read && (status != 0 || samples->sample_count == before))
    is_read = fail_as_perf_did(path, errors);
  free(errors);
  free(script);
  free(input);
  return is_read;
}

void free_perf_samples(perf_samples *samples) {
  for (size_t i = 0; i < samples->count; i++) {
    sampled_address *item = samples->addresses[i];
    free(item->text);
    free(item->symbol);
    free(item->image);
    free(item->calls);
    free(item);
  }
  free((void *)samples->addresses);
  free(samples->event);
}
