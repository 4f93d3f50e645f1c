/* Compares the dead writes, silent stores and redundant loads of two sets of runs. */
#ifndef INSTR_TRACE_WASTE_DIFF_H
#define INSTR_TRACE_WASTE_DIFF_H

#include "support/json.h"
#include "trace/waste.h"

/* Has the results of A and B for each kind, or NULL where that side has none. */
typedef struct {
  const fb_dead_writes *results[WASTE_KINDS][2];
  bool has_any;
} waste_diff;

/* Returns false, after printing why, if a file is damaged. It must be closed in either case. */
bool open_waste_diff(char *const paths[2], waste_diff *diff);
void close_waste_diff(waste_diff *diff);

/* Each lists the `top` largest changes, or all for 0. The second adds a member for each kind. */
void print_waste_diff(const waste_diff *diff, size_t top);
void write_waste_diff(json_writer *json, const waste_diff *diff, size_t top);

#endif
