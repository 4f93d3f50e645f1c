/* A cost in both of its measures, and arithmetic that treats them alike. */
#ifndef INSTR_ANALYSIS_GRAPH_COST_H
#define INSTR_ANALYSIS_GRAPH_COST_H

#include <math.h>
#include <stdint.h>

/* These are doubles, since a sum of counts can pass 2^64. */
typedef struct {
  double instructions;
  double executions;
} graph_cost;

typedef struct {
  graph_cost least;
  graph_cost most;
} cost_range;

static inline uint64_t rounded_cost(double cost) {
  return cost < 0x1p64 ? (uint64_t)(cost + 0.5) : UINT64_MAX;
}

static inline graph_cost cost_sum(graph_cost left, graph_cost right) {
  return (graph_cost){left.instructions + right.instructions, left.executions + right.executions};
}

static inline double lesser(double left, double right) {
  return left < right ? left : right;
}

static inline graph_cost lesser_cost(graph_cost left, graph_cost right) {
  return (graph_cost){lesser(left.instructions, right.instructions),
                      lesser(left.executions, right.executions)};
}

/* By how much `cost` exceeds `part`, or 0. */
static inline graph_cost cost_beyond(graph_cost cost, graph_cost part) {
  return (graph_cost){fmax(cost.instructions - part.instructions, 0),
                      fmax(cost.executions - part.executions, 0)};
}

static inline graph_cost scaled_cost(graph_cost cost, double factor) {
  return (graph_cost){cost.instructions * factor, cost.executions * factor};
}

#endif
