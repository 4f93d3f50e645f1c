/* The output of `instr dump --json`. */
#ifndef INSTR_INSPECT_DUMP_JSON_H
#define INSTR_INSPECT_DUMP_JSON_H

#include "analysis/function_list.h"

/* `late` has the functions that were counted again after inlining. Stops early if standard output
 * fails. */
void dump_json(function_list functions, function_list late, function_list first_runs,
               const fb_heap *heap);

#endif
