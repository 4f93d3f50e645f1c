/* The two outputs of `instr dump`. Both stop early if standard output fails. */
#ifndef INSTR_DUMP_H
#define INSTR_DUMP_H

#include <instr/feedback.h>

typedef struct {
  const fb_function **functions;
  size_t count;
} function_list;

void dump_json(function_list functions, function_list late, function_list first_runs);

/* Sites that never ran, and blocks, are shown only with `all`. */
void dump_text(function_list functions, function_list late, const fb_summary *summary, bool all);
void dump_first_runs(function_list first_runs);

#endif
