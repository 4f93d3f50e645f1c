/* Prints waste for a person to read: line by line, with the pairs under each. */
#ifndef INSTR_TRACE_WASTE_TEXT_H
#define INSTR_TRACE_WASTE_TEXT_H

#include "trace/waste.h"

#include <time.h>

typedef struct {
  size_t top;   /* The most lines to show. */
  size_t pairs; /* The most pairs to show under each. */
  size_t depth; /* The most frames to show of each call path. */
  /* A source file that changed after this is not quoted, as its lines may have moved. */
  struct timespec run_time;
} waste_view;

void print_waste(const waste_kind *kind, const fb_dead_writes *results, const waste_view *view);

/* Prints the function and position and, for an access, what it accesses. */
void print_frame(const fb_call_frame *frame);

#endif
