#include "analysis/call_graph.h"

#include "support/count.h"
#include "support/dynamic_array.h"
#include "support/folder.h"
#include "support/memory.h"
#include "support/text.h"

#include <math.h>
#include <search.h>
#include <string.h>

static const size_t no_node = SIZE_MAX;
static const char unknown_target[] = "(unknown target)";

typedef struct {
  call_graph graph;
  const fb_function *const *functions;
  const char *const *sources;
  size_t source_count;
  size_t unknown_node; /* The node for `unknown_target`, once there is one. */
  void *outsiders;     /* A tsearch() tree of the callees that were not instrumented. */
  void *files;         /* A tsearch() tree of the strings in graph.files. */
} builder;

typedef struct {
  const char *name;
  size_t node;
} outsider;

/* Compares pointers to strings. It serves for outsiders too, whose first field is one. */
static int by_text(const void *left, const void *right) {
  return strcmp(*(const char *const *)left, *(const char *const *)right);
}

static int by_own_text(const void *left, const void *right) {
  return left == right ? 0 : strcmp(left, right);
}

static uint64_t less_or_zero(uint64_t count, uint64_t part) {
  return count > part ? count - part : 0;
}

size_t first_named(const call_graph *graph, const char *name) {
  size_t low = 0;
  for (size_t high = graph->function_count; low < high;) {
    size_t middle = low + (high - low) / 2;
    if (strcmp(graph->nodes[middle].linkage_name, name) < 0)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

static bool is_main_source(const builder *state, const char *file) {
  return state->source_count && bsearch((const void *)&file, (const void *)state->sources,
                                        state->source_count, sizeof file, by_text);
}

/* A call's target may have its file as the compiler was given it, such as ../src/util.c, while a
 * function's position has the whole path. */
static bool may_be_same_file(const char *spelled, const char *whole) {
  for (const char *up; (up = strstr(spelled, "./"));)
    spelled = up + strlen("./");
  size_t length = strlen(whole);
  return fb_has_suffix(whole, spelled) &&
         (length == strlen(spelled) || whole[length - strlen(spelled) - 1] == '/');
}

/* A call names only its callee, and static functions can share a name. Returns how well `candidate`
 * fits the call, or 0 if it cannot be the callee. */
static int likelihood(const builder *state, const fb_identity *caller, const fb_function *candidate,
                      const fb_entry *target) {
  const fb_identity *callee = fb_function_identity(candidate);
  const char *file = callee->position.file;
  bool is_local = callee->flags & FB_FUNCTION_LOCAL;
  int rank = is_local ? 1 : 2;
  if (is_local && (*target->file ? may_be_same_file(target->file, file)
                                 : strcmp(caller->position.file, file) == 0))
    rank = callee->unit == caller->unit ? 4 : 3;
  else if (*target->file ? !is_local || is_main_source(state, file)
                         : is_local && is_main_source(state, file) &&
                               is_main_source(state, caller->position.file))
    return 0;
  uint64_t invocations = fb_function_invocations(candidate);
  return invocations ? rank + (invocations >= target->count ? 4 : 0) : 0;
}

static size_t find_callee(const builder *state, const fb_identity *caller, const fb_entry *target) {
  size_t count = state->graph.function_count;
  size_t best = no_node;
  int best_rank = 0;
  for (size_t i = first_named(&state->graph, target->name);
       i < count && strcmp(state->graph.nodes[i].linkage_name, target->name) == 0; i++) {
    int rank = likelihood(state, caller, state->functions[i], target);
    if (rank > best_rank) {
      best = i;
      best_rank = rank;
    }
  }
  return best;
}

/* Clang makes a complete constructor or destructor (C1, D1) an alias of the base one (C2, D2). */
static size_t find_aliased(const builder *state, const fb_identity *caller, fb_entry target) {
  if (strncmp(target.name, "_Z", 2) != 0)
    return no_node;
  char *name = checked(strdup(target.name));
  target.name = name;
  size_t found = no_node;
  for (char *at = name + 2; *at && found == no_node; at++) {
    if (*at != '1' || (at[-1] != 'C' && at[-1] != 'D') || !at[1] || !strchr("EIB", at[1]))
      continue;
    *at = '2';
    found = find_callee(state, caller, &target);
    *at = '1';
  }
  free(name);
  return found;
}

static size_t find_outsider(builder *state, const char *name) {
  outsider *fresh = allocate(1, sizeof *fresh);
  *fresh = (outsider){name, state->graph.node_count};
  const outsider *known = *(outsider **)checked(tsearch(fresh, &state->outsiders, by_text));
  if (known == fresh)
    APPENDED(state->graph.nodes, state->graph.node_count) =
        (graph_node){.linkage_name = name, .name = demangle(name, true), .position = {"", 0, 0}};
  else
    free(fresh);
  return known->node;
}

static void add_call(builder *state, size_t caller, const fb_record *site, fb_entry target,
                     bool is_indirect) {
  if (!target.count)
    return;
  const fb_identity *identity = fb_function_identity(state->functions[caller]);
  if (!*target.name)
    target.name = unknown_target;
  size_t callee = find_callee(state, identity, &target);
  if (callee == no_node)
    callee = find_aliased(state, identity, target);
  if (callee == no_node)
    callee = find_outsider(state, target.name);
  if (target.name == unknown_target)
    state->unknown_node = callee;
  graph_node *nodes = state->graph.nodes;
  APPENDED(nodes[caller].calls, nodes[caller].call_count) =
      (graph_call){.callee = callee,
                   .position = site->position.line ? site->position : identity->position,
                   .count = target.count,
                   .is_indirect = is_indirect};
  nodes[callee].outside_calls = less_or_zero(nodes[callee].outside_calls, target.count);
  if (!nodes[callee].function)
    nodes[callee].invocations = fb_add_counts(nodes[callee].invocations, target.count);
}

static int by_site(const void *left_item, const void *right_item) {
  const graph_call *left = left_item;
  const graph_call *right = right_item;
  int order = compare_lines(left->position.file, left->position.line, right->position.file,
                            right->position.line);
  return order ? order : fb_compare_numbers(left->callee, right->callee);
}

static void add_calls(builder *state, size_t caller) {
  const fb_table *calls = fb_function_find_table(state->functions[caller], FB_CALL);
  for (uint32_t i = 0; i < calls->record_count; i++) {
    const fb_record *call = &calls->records[i];
    if (*call->name)
      add_call(state, caller, call, (fb_entry){0, call->name, "", call->counts[FB_ENTRY]}, false);
  }
  const fb_table *icalls = fb_function_find_table(state->functions[caller], FB_ICALL);
  for (uint32_t i = 0; i < icalls->record_count; i++) {
    const fb_record *call = &icalls->records[i];
    fb_entry rest = {0, "", "", call->counts[0]};
    for (uint32_t j = 0; j < call->entry_count; j++) {
      add_call(state, caller, call, call->entries[j], true);
      rest.count = less_or_zero(rest.count, call->entries[j].count);
    }
    add_call(state, caller, call, rest, true);
  }
  graph_node *node = &state->graph.nodes[caller];
  sort_items(node->calls, node->call_count, sizeof(graph_call), by_site);
}

uint64_t unexplained_calls(const graph_node *node) {
  bool is_run_at_start = strcmp(node->linkage_name, "main") == 0 ||
                         strncmp(node->linkage_name, "_GLOBAL__", strlen("_GLOBAL__")) == 0;
  return is_run_at_start ? 0 : node->outside_calls;
}

/* A call site keeps only its hottest targets. The others show up as functions with calls that
 * nothing explains, just as callbacks from a library do. The unknown target is taken to make the
 * same share of each function's unexplained calls, so that their cost reaches its callers. */
static void add_calls_of_unknown_target(call_graph *graph, graph_node *unknown) {
  double unexplained = 0;
  for (size_t i = 0; i < graph->function_count; i++)
    unexplained += (double)unexplained_calls(&graph->nodes[i]);
  double share = (double)unknown->invocations / fmax(unexplained, 1);
  for (size_t i = 0; i < graph->function_count; i++) {
    uint64_t count = unexplained_calls(&graph->nodes[i]);
    if (share < 1)
      count -= less_or_zero(count, rounded_cost((double)count * share));
    if (!count)
      continue;
    APPENDED(unknown->calls, unknown->call_count) =
        (graph_call){.callee = i, .position = {"", 0, 0}, .count = count, .is_indirect = true};
    graph->nodes[i].outside_calls -= count;
  }
}

static graph_node node_of(const fb_function *function) {
  const fb_identity *identity = fb_function_identity(function);
  graph_node node = {.function = function,
                     .linkage_name = identity->name,
                     .name = demangle(identity->name, true),
                     .position = identity->position,
                     .invocations = fb_function_invocations(function),
                     .outside_calls = fb_function_invocations(function),
                     .lines = costs_of_lines(function)};
  for (size_t i = 0; i < node.lines.count; i++) {
    node.self.instructions += (double)node.lines.lines[i].instructions;
    node.self.executions += (double)node.lines.lines[i].executions;
  }
  return node;
}

static int compare_names(const graph_node *left, const graph_node *right) {
  int order = strcmp(left->name, right->name);
  return order ? order : strcmp(basename(left->position.file), basename(right->position.file));
}

static int by_name_then_heat(const void *left_index, const void *right_index, void *nodes) {
  const graph_node *left = (graph_node *)nodes + *(const size_t *)left_index;
  const graph_node *right = (graph_node *)nodes + *(const size_t *)right_index;
  int order = compare_names(left, right);
  if (!order)
    order = fb_compare_numbers(right->invocations, left->invocations);
  return order ? order : (left > right) - (left < right);
}

/* Adds a number to names that occur in several files of one base name. KCachegrind would otherwise
 * merge the `init` of x/util.c with that of y/util.c. */
static void number_namesakes(call_graph *graph) {
  size_t *order = allocate(graph->node_count, sizeof *order);
  for (size_t i = 0; i < graph->node_count; i++)
    order[i] = i;
  qsort_r(order, graph->node_count, sizeof *order, by_name_then_heat, graph->nodes);
  for (size_t i = 1, first = 0; i < graph->node_count; i++) {
    graph_node *node = &graph->nodes[order[i]];
    if (compare_names(&graph->nodes[order[first]], node) != 0) {
      first = i;
      continue;
    }
    char *numbered = formatted("%s #%zu", node->name, i - first + 1);
    free(node->name);
    node->name = numbered;
  }
  free(order);
}

static void note_file(builder *state, const char *file) {
  if (tfind(file, &state->files, by_own_text))
    return;
  checked(tsearch(file, &state->files, by_own_text));
  APPENDED(state->graph.files, state->graph.file_count) = file;
}

static void note_files(builder *state, const graph_node *node) {
  note_file(state, node->position.file);
  for (size_t i = 0; i < node->lines.count; i++)
    note_file(state, node->lines.lines[i].file);
  for (size_t i = 0; node->function && i < fb_function_table_count(node->function); i++) {
    const fb_table *table = fb_function_table(node->function, i);
    for (uint32_t j = 0; j < table->record_count; j++)
      note_file(state, table->records[j].position.file);
  }
}

size_t file_number(const call_graph *graph, const char *file) {
  const char **found = (const char **)bsearch((const void *)&file, (const void *)graph->files,
                                              graph->file_count, sizeof file, by_text);
  return found ? (size_t)(found - graph->files) : graph->file_count;
}

static void keep(void *borrowed) {
  (void)borrowed;
}

call_graph build_call_graph(const fb_profile *profile, const fb_function *const *functions,
                            size_t count) {
  builder state = {.graph.function_count = count, .unknown_node = no_node, .functions = functions};
  call_graph *graph = &state.graph;
  state.sources = fb_profile_sources(profile, &state.source_count);
  for (size_t i = 0; i < count; i++)
    APPENDED(graph->nodes, graph->node_count) = node_of(functions[i]);
  for (size_t i = 0; i < count; i++)
    add_calls(&state, i);
  if (state.unknown_node != no_node)
    add_calls_of_unknown_target(graph, &graph->nodes[state.unknown_node]);
  note_file(&state, "");
  for (size_t i = 0; i < graph->node_count; i++)
    note_files(&state, &graph->nodes[i]);
  sort_items((void *)graph->files, graph->file_count, sizeof(char *), by_text);
  tdestroy(state.outsiders, free);
  tdestroy(state.files, keep);
  number_namesakes(graph);
  return *graph;
}

void free_call_graph(call_graph *graph) {
  for (size_t i = 0; i < graph->node_count; i++) {
    free(graph->nodes[i].name);
    free(graph->nodes[i].lines.lines);
    free(graph->nodes[i].calls);
  }
  free(graph->nodes);
  free((void *)graph->files);
}
