/* Turns the counts of blocks into those of source lines. */
#ifndef INSTR_LINE_COSTS_H
#define INSTR_LINE_COSTS_H

#include <instr/feedback.h>

typedef struct {
  const char *file;
  uint32_t line;
  uint64_t executions;   /* Those of the line's hottest part. */
  uint64_t instructions; /* Of IR before optimisation; a block's are shared among its lines. */
  uint64_t coldest;      /* The executions of its coldest part. */
} line_cost;

typedef struct {
  line_cost *lines; /* By file, then line; each once. The owner frees them. */
  size_t count;
} line_costs;

/* Every line that the function has code for, run or not. With `without_copies`, only what ran
 * outside its inlined copies. */
line_costs costs_of_lines(const fb_function *function, bool without_copies);

/* Sorts the lines, and sums those that repeat. */
void sum_line_costs(line_costs *costs);

/* Count `index` of a record in table number `table`, less that of the function's inlined copies. */
uint64_t count_outside_copies(const fb_function *function, size_t table, uint32_t record,
                              uint32_t index);
uint64_t invocations_outside_copies(const fb_function *function);

/* Orders by file, then line. */
int compare_lines(const char *left_file, uint32_t left_line, const char *right_file,
                  uint32_t right_line);

static inline uint64_t less_or_zero(uint64_t count, uint64_t part) {
  return count > part ? count - part : 0;
}

#endif
