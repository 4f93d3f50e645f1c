/* The data has the member `waste`, and `trace` if the feedback folder has only traces. */
#include "report/extras.h"

#include "support/text.h"
#include "trace/waste_json.h"

/* Each pair has up to three call paths, so all of them could outweigh the rest of the page. */
enum { MOST_PAIRS = 1000 };

static void write_traced_lines(json_writer *json, const extras *found) {
  write_open(json, "trace", '[');
  for (size_t i = 0; i < found->cost_count; i++) {
    const extra_cost *cost = &found->costs[i];
    if (cost->callee)
      continue;
    write_open(json, NULL, '{');
    write_owned_string(json, "function", demangle(cost->function, false));
    write_string(json, "file", cost->file);
    write_unsigned(json, "line", cost->line);
    write_unsigned(json, "reads", cost->costs[COST_READS]);
    write_unsigned(json, "writes", cost->costs[COST_WRITES]);
    write_unsigned(json, "calls", cost->costs[COST_CALLS]);
    write_close(json, '}');
  }
  write_close(json, ']');
}

/* The kinds share their files, so one set of warnings is enough. */
void open_repeats(report_options *options) {
  bool has_warned = options->extras.dead_writes != NULL;
  for (int i = SILENT_STORES; i < WASTE_KINDS; i++) {
    options->repeats[i] = find_waste(&waste_kinds[i], options->feedback.paths,
                                     (int)options->feedback.count, has_warned);
    has_warned |= options->repeats[i] != NULL;
  }
}

static void write_kind(json_writer *json, const waste_kind *kind, const fb_dead_writes *results) {
  write_open(json, NULL, '{');
  write_string(json, "kind", kind->keys.kind);
  write_string(json, "title", kind->title);
  write_string(json, "verb", kind->verb);
  write_unsigned(json, "total", results->bytes_written);
  write_unsigned(json, "wasted", results->dead_bytes);
  write_waste(json, kind, results, MOST_PAIRS);
  write_close(json, '}');
}

void write_report_extras(json_writer *json, const report_subject *subject) {
  const report_options *options = subject->options;
  if (options->extras.trace)
    write_traced_lines(json, &options->extras);
  write_open(json, "waste", '[');
  for (int i = 0; i < WASTE_KINDS; i++) {
    const fb_dead_writes *results =
        i == DEAD_WRITES ? options->extras.dead_writes : options->repeats[i];
    if (results)
      write_kind(json, &waste_kinds[i], results);
  }
  write_close(json, ']');
}
