/* A random walk on a graph, and the chance that it ever reaches a given node. */
#ifndef INSTR_ANALYSIS_RANDOM_WALK_H
#define INSTR_ANALYSIS_RANDOM_WALK_H

#include <stddef.h>

typedef struct {
  size_t to;
  double weight;
} walk_step;

/* From a node, the walk takes a step or stops, with chances in proportion to the weights. */
typedef struct {
  walk_step *steps;
  size_t step_count;
  double stop_weight;
} walk_node;

typedef struct solved_walk solved_walk;

/* From every node, the walk must be able to reach one where it may stop. */
solved_walk *solve_walk(const walk_node *nodes, size_t count);
void free_solved_walk(solved_walk *walk);

/* Sets chances[i] to the chance that a walk from node i visits `target`. */
void chances_of_reaching(const solved_walk *walk, size_t target, double *chances);

#endif
