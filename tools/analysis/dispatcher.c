#include "analysis/dispatcher.h"

#include <math.h>

/* A sort that calls one or two comparison functions in a loop is no dispatcher. */
enum { FEWEST_DESTINATIONS = 4 };

/* Returns whether the function runs multiway branches in a loop, and they have many destinations.
 */
static bool dispatches_in_loop(const graph_node *node) {
  static const fb_kind kinds[] = {FB_SWITCH, FB_COMPGOTO, FB_ICALL};
  size_t destinations = 0;
  double dispatches = 0;
  for (size_t i = 0; node->function && i < sizeof kinds / sizeof *kinds; i++) {
    const fb_table *table = fb_function_find_table(node->function, kinds[i]);
    for (uint32_t j = 0; j < table->record_count; j++) {
      const fb_record *record = &table->records[j];
      for (uint32_t k = 0; k < record->entry_count; k++) {
        destinations += record->entries[k].count > 0;
        dispatches += (double)record->entries[k].count;
      }
    }
  }
  return destinations >= FEWEST_DESTINATIONS && dispatches > (double)node->invocations;
}

/* Returns the cost of the function's lines beyond one execution of each for every call. */
static double cost_of_repeats(const graph_node *node) {
  double cost = 0;
  for (size_t i = 0; i < node->lines.count; i++) {
    double executions = (double)node->lines.lines[i].executions;
    if (executions > (double)node->invocations)
      cost +=
          (double)node->lines.lines[i].instructions * (1 - (double)node->invocations / executions);
  }
  return cost;
}

size_t find_dispatcher(const graph_node *nodes, const size_t *members, size_t count) {
  size_t best = SIZE_MAX;
  double best_cost = 0;
  for (size_t i = 0; count > 1 && i < count; i++) {
    double cost = cost_of_repeats(&nodes[members[i]]);
    if (cost > best_cost && dispatches_in_loop(&nodes[members[i]])) {
      best = i;
      best_cost = cost;
    }
  }
  return best;
}

/* A short activation is taken to be the median one. It runs a line once if the line's count is
 * enough for half of the activations to do so, and otherwise not at all. */
double short_share(const graph_node *dispatcher, uint64_t count) {
  if (!count || count < dispatcher->invocations / 2)
    return 0;
  return fmin(1, (double)dispatcher->invocations / (double)count);
}
