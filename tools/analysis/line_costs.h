/* Turns the counts of blocks into those of source lines. */
#ifndef INSTR_ANALYSIS_LINE_COSTS_H
#define INSTR_ANALYSIS_LINE_COSTS_H

#include <instr/feedback.h>

typedef struct {
  const char *file;
  uint32_t line;
  uint64_t executions; /* The count of the line's hottest block. */
  /* Executed IR instructions, before optimisation. A block's are shared evenly among its lines. */
  uint64_t instructions;
  uint64_t size; /* Its instructions in the blocks that ran. */
  bool repeats;  /* One call of the function may have run it several times. */
} line_cost;

typedef struct {
  line_cost *lines; /* By file, then line; each once. The owner frees them. */
  size_t count;
} line_costs;

/* Every line that the function has code for, run or not. */
line_costs costs_of_lines(const fb_function *function);

/* Returns NULL if the function has no code on that line. */
const line_cost *find_line(const line_costs *costs, fb_position position);

/* Orders by file, then line. */
int compare_lines(const char *left_file, uint32_t left_line, const char *right_file,
                  uint32_t right_line);

#endif
