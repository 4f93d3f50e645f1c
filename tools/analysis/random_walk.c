/* Let M have each node's total weight on its diagonal, and minus the weights of the steps
 * elsewhere. Column t of M's inverse is in proportion to the expected visits to t, from each node.
 * Dividing it by its entry for t itself gives the chances of reaching t.
 *
 * M is factored once, by sparse Gaussian elimination. It is nearly singular when a billion steps
 * stand against one stop, so each pivot is found as a sum of the weights that remain, as Grassmann,
 * Taksar and Heyman proposed. Nothing is ever subtracted, and so no precision is lost. */
#include "analysis/random_walk.h"

#include "support/dynamic_array.h"
#include "support/memory.h"

/* A row of the factors. Its steps lead to other rows, rather than to nodes. */
typedef struct {
  size_t node;
  size_t degree;
  walk_node lower; /* The multiples of earlier rows that were added to this one. */
  walk_node upper; /* The steps to later rows that remain. */
  double pivot;
} row;

struct solved_walk {
  row *rows;
  size_t *row_of; /* By node. */
  size_t count;
};

static int by_degree(const void *left_item, const void *right_item) {
  const row *left = left_item;
  const row *right = right_item;
  if (left->degree != right->degree)
    return left->degree < right->degree ? -1 : 1;
  return (left->node > right->node) - (left->node < right->node);
}

/* Eliminating a node joins all its predecessors to all its successors, so hubs go last. */
static void order_rows(solved_walk *walk, const walk_node *nodes) {
  for (size_t i = 0; i < walk->count; i++)
    for (size_t j = 0; j < nodes[i].step_count; j++)
      walk->rows[nodes[i].steps[j].to].degree++;
  for (size_t i = 0; i < walk->count; i++) {
    walk->rows[i].node = i;
    walk->rows[i].degree *= nodes[i].step_count;
  }
  sort_items(walk->rows, walk->count, sizeof(row), by_degree);
  for (size_t i = 0; i < walk->count; i++)
    walk->row_of[walk->rows[i].node] = i;
}

/* `weights` is scratch space with an entry for each row. It is all zeros before and after. */
static void factor_row(solved_walk *walk, size_t index, const walk_node *node, double *weights) {
  row *own = &walk->rows[index];
  own->upper.stop_weight = node->stop_weight;
  for (size_t i = 0; i < node->step_count; i++)
    weights[walk->row_of[node->steps[i].to]] += node->steps[i].weight;
  for (size_t other = 0; other < walk->count; other++) {
    double weight = weights[other];
    weights[other] = 0;
    if (weight == 0 || other == index)
      continue;
    if (other > index) {
      APPENDED(own->upper.steps, own->upper.step_count) = (walk_step){other, weight};
      own->pivot += weight;
      continue;
    }
    const walk_node *earlier = &walk->rows[other].upper;
    double multiple = weight / walk->rows[other].pivot;
    APPENDED(own->lower.steps, own->lower.step_count) = (walk_step){other, multiple};
    own->upper.stop_weight += multiple * earlier->stop_weight;
    for (size_t i = 0; i < earlier->step_count; i++)
      weights[earlier->steps[i].to] += multiple * earlier->steps[i].weight;
  }
  own->pivot += own->upper.stop_weight;
}

solved_walk *solve_walk(const walk_node *nodes, size_t count) {
  solved_walk *walk = allocate(1, sizeof *walk);
  *walk = (solved_walk){allocate(count, sizeof(row)), allocate(count, sizeof(size_t)), count};
  order_rows(walk, nodes);
  double *weights = allocate(count, sizeof *weights);
  for (size_t i = 0; i < count; i++)
    factor_row(walk, i, &nodes[walk->rows[i].node], weights);
  free(weights);
  return walk;
}

void free_solved_walk(solved_walk *walk) {
  for (size_t i = 0; i < walk->count; i++) {
    free(walk->rows[i].lower.steps);
    free(walk->rows[i].upper.steps);
  }
  free(walk->rows);
  free(walk->row_of);
  free(walk);
}

static double weighted_sum(const walk_node *node, const double *values) {
  double sum = 0;
  for (size_t i = 0; i < node->step_count; i++)
    sum += node->steps[i].weight * values[node->steps[i].to];
  return sum;
}

void chances_of_reaching(const solved_walk *walk, size_t target, double *chances) {
  size_t target_row = walk->row_of[target];
  double *visits = allocate(walk->count, sizeof *visits);
  visits[target_row] = 1;
  for (size_t i = target_row + 1; i < walk->count; i++)
    visits[i] = weighted_sum(&walk->rows[i].lower, visits);
  for (size_t i = walk->count; i-- > 0;)
    visits[i] = (visits[i] + weighted_sum(&walk->rows[i].upper, visits)) / walk->rows[i].pivot;
  for (size_t i = 0; i < walk->count; i++)
    chances[walk->rows[i].node] = visits[i] / visits[target_row];
  free(visits);
}
