/* The data has the member `deadWrites` or `trace`, if the feedback folder has one of them. */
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

void write_report_extras(json_writer *json, const report_subject *subject) {
  const extras *found = &subject->options->extras;
  if (found->trace)
    write_traced_lines(json, found);
  if (found->dead_writes) {
    write_open(json, "deadWrites", '{');
    write_waste(json, &waste_kinds[DEAD_WRITES], found->dead_writes, MOST_PAIRS);
    write_close(json, '}');
  }
}
