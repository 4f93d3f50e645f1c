/* Records are written as arrays, to keep the page small. page/model.js gives their fields names. */
#include "report/functions.h"

#include "analysis/outcomes.h"
#include "analysis/records.h"
#include "support/memory.h"
#include "support/text.h"

#include <stdlib.h>
#include <string.h>

static void write_position(json_writer *json, const call_graph *graph, const char *file,
                           uint32_t line) {
  write_unsigned(json, NULL, file_number(graph, file));
  write_unsigned(json, NULL, line);
}

/* The lines are so many that they share one array, with four numbers for each. */
static void write_lines(json_writer *json, const call_graph *graph, const graph_node *node) {
  write_open(json, "lines", '[');
  for (size_t i = 0; i < node->lines.count; i++) {
    const line_cost *cost = &node->lines.lines[i];
    write_position(json, graph, cost->file, cost->line);
    write_unsigned(json, NULL, cost->executions);
    write_unsigned(json, NULL, cost->instructions);
  }
  write_close(json, ']');
}

static void write_calls(json_writer *json, const call_graph *graph, const graph_node *node) {
  write_open(json, "calls", '[');
  for (size_t i = 0; i < node->call_count; i++) {
    const graph_call *call = &node->calls[i];
    write_open(json, NULL, '[');
    write_position(json, graph, call->position.file, call->position.line);
    write_unsigned(json, NULL, call->callee);
    write_unsigned(json, NULL, call->count);
    write_unsigned(json, NULL, call->is_indirect);
    write_unsigned(json, NULL, rounded_cost(call->inclusive.least.instructions));
    write_unsigned(json, NULL, rounded_cost(call->inclusive.most.instructions));
    write_close(json, ']');
  }
  write_close(json, ']');
}

static char *label_of(uint32_t kind, const fb_record *record, uint32_t entry) {
  if (count_outcomes(kind, record))
    return outcome_label(kind, record, entry);
  if (!holds_floats(kind, record))
    return entry_text(record, &record->entries[entry]);
  char text[FLOAT_TEXT_SIZE];
  format_float(record->entries[entry].value, text);
  return formatted("%s", text);
}

/* Values are written as strings, since JavaScript would round a number above 2^53. */
static void write_entries(json_writer *json, uint32_t kind, const fb_record *record) {
  write_open(json, NULL, '[');
  for (uint32_t i = 0; i < record->entry_count; i++) {
    write_open(json, NULL, '[');
    write_owned_string(json, NULL, label_of(kind, record, i));
    write_unsigned(json, NULL, record->entries[i].count);
    write_close(json, ']');
  }
  write_close(json, ']');
}

static void write_site(json_writer *json, const call_graph *graph, uint32_t kind,
                       const fb_record *record) {
  write_open(json, NULL, '[');
  write_position(json, graph, record->position.file, record->position.line);
  write_unsigned(json, NULL, record->position.column);
  write_unsigned(json, NULL, record->flags);
  write_open(json, NULL, '[');
  for (uint32_t i = 0; i < record->count_count; i++)
    if (fb_count_is_known(record, i))
      write_unsigned(json, NULL, record->counts[i]);
    else
      write_literal(json, NULL, "null");
  write_close(json, ']');
  if (record->entry_count || *record->name)
    write_entries(json, kind, record);
  if (*record->name)
    write_string(json, NULL, record->name);
  write_close(json, ']');
}

static void write_sites(json_writer *json, const call_graph *graph, const fb_function *function) {
  static const char *const keys[] = {
      [FB_BRANCH] = "branch", [FB_LOOP] = "loop",     [FB_SHORT_CIRCUIT] = "circuit",
      [FB_SWITCH] = "switch", [FB_COMPGOTO] = "goto", [FB_ICALL] = "icall",
      [FB_VALUE] = "value",   [FB_STRIDE] = "stride", [FB_PREDICTION] = "prediction",
      [FB_TRIPS] = "trips",   [FB_SAMPLE] = "sample", [FB_FP_BIN] = "product"};
  write_open(json, "sites", '{');
  for (fb_kind kind = FB_BRANCH; kind < sizeof keys / sizeof *keys; kind++) {
    const fb_table *table = fb_function_find_table(function, kind);
    if (!keys[kind] || !table->record_count)
      continue;
    /* Records that never ran are left out, with two exceptions. Coverage needs every decision, and
     * a trip histogram is paired with its loop by index. */
    bool keeps_all = kind <= FB_COMPGOTO || kind == FB_TRIPS;
    write_open(json, keys[kind], '[');
    for (uint32_t i = 0; i < table->record_count; i++)
      if (keeps_all || has_counts(&table->records[i]))
        write_site(json, graph, kind, &table->records[i]);
    write_close(json, ']');
  }
  write_close(json, '}');
}

static void write_block(json_writer *json, const call_graph *graph, const fb_record *block) {
  fb_position first = block->line_count ? block->lines[0] : block->position;
  uint32_t last = first.line;
  for (uint32_t i = 0; i < block->line_count; i++)
    if (block->lines[i].line > last && strcmp(block->lines[i].file, first.file) == 0)
      last = block->lines[i].line;
  write_open(json, NULL, '[');
  write_position(json, graph, first.file, first.line);
  write_unsigned(json, NULL, last);
  write_unsigned(json, NULL, block->counts[0]);
  write_unsigned(json, NULL, block->size);
  size_t count = 0;
  fb_entry *edges = distinct_edges(block, &count);
  for (size_t i = 0; i < count; i++) {
    write_signed(json, NULL, edges[i].value);
    write_unsigned(json, NULL, edges[i].count);
  }
  free(edges);
  write_close(json, ']');
}

/* Only a function's graph needs its blocks. So they are JSON within a string, which costs the page
 * little until it draws that graph. */
static char *blocks_as_text(const call_graph *graph, const fb_function *function) {
  char *text = NULL;
  size_t size = 0;
  json_writer json = {.out = checked(open_memstream(&text, &size)), .for_page = true};
  const fb_table *blocks = fb_function_find_table(function, FB_BLOCK);
  write_open(&json, NULL, '[');
  for (uint32_t i = 0; i < blocks->record_count; i++)
    write_block(&json, graph, &blocks->records[i]);
  write_close(&json, ']');
  return checked(fclose(json.out) == 0 ? text : NULL);
}

static void write_details(json_writer *json, const call_graph *graph, const graph_node *node) {
  write_lines(json, graph, node);
  write_sites(json, graph, node->function);
  write_unsigned(json, "graphs", count_tables(node->function, FB_BLOCK));
  write_owned_string(json, "blocks", blocks_as_text(graph, node->function));
}

void write_report_functions(json_writer *json, const report_subject *subject) {
  const call_graph *graph = &subject->graph;
  write_open(json, "functions", '[');
  for (size_t i = 0; i < graph->node_count; i++) {
    const graph_node *node = &graph->nodes[i];
    write_break(json);
    write_open(json, NULL, '{');
    write_string(json, "name", node->name);
    if (strcmp(node->name, node->linkage_name) != 0)
      write_string(json, "symbol", node->linkage_name);
    write_unsigned(json, "file", file_number(graph, node->position.file));
    write_unsigned(json, "line", node->position.line);
    if (node->function && fb_function_identity(node->function)->flags & FB_FUNCTION_UNCOUNTED)
      write_literal(json, "count", "null");
    else
      write_unsigned(json, "count", node->invocations);
    write_unsigned(json, "outside", node->outside_calls);
    write_unsigned(json, "self", rounded_cost(node->self.instructions));
    write_unsigned(json, "least", rounded_cost(node->inclusive.least.instructions));
    write_unsigned(json, "most", rounded_cost(node->inclusive.most.instructions));
    write_calls(json, graph, node);
    if (node->function)
      write_details(json, graph, node);
    write_close(json, '}');
  }
  write_close(json, ']');
}
