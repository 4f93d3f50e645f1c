#include "analysis/places.h"

#include "support/count.h"
#include "support/dynamic_array.h"

#include <string.h>

static int by_base_name_and_line(const void *left_item, const void *right_item) {
  const place *left = left_item;
  const place *right = right_item;
  int order = fb_compare_numbers(left->line, right->line);
  return order ? order : strcmp(basename(left->file), basename(right->file));
}

static int by_line_then_heat(const void *left_item, const void *right_item) {
  const place *left = left_item;
  const place *right = right_item;
  int order = by_base_name_and_line(left, right);
  order = order ? order : fb_compare_numbers(right->executions, left->executions);
  return order ? order : (left->owner > right->owner) - (left->owner < right->owner);
}

place_index index_places(const call_graph *graph, const bool *is_edited) {
  place_index index = {.graph = graph};
  for (size_t i = 0; i < graph->function_count; i++) {
    const graph_node *node = &graph->nodes[i];
    for (size_t j = 0; node->self.instructions > 0 && j < node->lines.count; j++) {
      const line_cost *cost = &node->lines.lines[j];
      if (cost->line && !is_edited[file_number(graph, cost->file)])
        APPENDED(index.lines, index.count) =
            (place){node, cost->file, cost->line, cost->executions};
    }
  }
  sort_items(index.lines, index.count, sizeof(place), by_line_then_heat);
  return index;
}

bool is_symbol_of(const graph_node *node, const char *symbol) {
  size_t length = strlen(node->linkage_name);
  return strncmp(symbol, node->linkage_name, length) == 0 &&
         (!symbol[length] || symbol[length] == '.');
}

/* The number of trailing components that two paths have in common. One of them may have been
 * spelled from another folder, or through a symbolic link. */
static size_t common_ending(const char *left, const char *right) {
  size_t count = 0;
  const char *a = left + strlen(left);
  const char *b = right + strlen(right);
  for (; a > left && b > right && a[-1] == b[-1]; a--, b--)
    count += a[-1] == '/';
  return count +
         ((a == left || a[-1] == '/') && (b == right || b[-1] == '/') && (a == left || b == right));
}

const graph_node *find_function(const call_graph *graph, const char *symbol, const char *file) {
  char *name = checked(strndup(symbol, strcspn(symbol, ".")));
  const graph_node *best = NULL;
  size_t best_fit = 0;
  for (size_t i = first_named(graph, name);
       i < graph->function_count && strcmp(graph->nodes[i].linkage_name, name) == 0; i++) {
    const graph_node *node = &graph->nodes[i];
    size_t fit = common_ending(file, node->position.file);
    if (!best || fit > best_fit || (fit == best_fit && node->invocations > best->invocations)) {
      best = node;
      best_fit = fit;
    }
  }
  free(name);
  return best;
}

place find_place(const place_index *index, const char *file, uint32_t line, const char *symbol) {
  const place key = {.file = file, .line = line};
  const place *first =
      index->count ? bsearch(&key, index->lines, index->count, sizeof key, by_base_name_and_line)
                   : NULL;
  if (!first)
    return (place){0};
  const place *end = first;
  while (first > index->lines && by_base_name_and_line(first - 1, &key) == 0)
    first--;
  while (end < index->lines + index->count && by_base_name_and_line(end, &key) == 0)
    end++;

  const graph_node *host = find_function(index->graph, symbol, file);
  place best = *first;
  size_t best_fit = 0;
  for (const place *at = first; at < end; at++) {
    size_t fit = 3 * common_ending(file, at->file) + (at->owner == host) +
                 (host && strcmp(host->position.file, at->file) == 0);
    if (fit > best_fit) {
      best = *at;
      best_fit = fit;
    }
  }
  best.executions = 0;
  for (const place *at = first; at < end; at++)
    if (strcmp(at->file, best.file) == 0)
      best.executions = fb_add_counts(best.executions, at->executions);
  return best;
}
