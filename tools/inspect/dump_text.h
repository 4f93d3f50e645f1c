/* The output of `instr dump` for people. It stops early if standard output fails. */
#ifndef INSTR_INSPECT_DUMP_TEXT_H
#define INSTR_INSPECT_DUMP_TEXT_H

#include "analysis/function_list.h"

/* `late` has the functions that were counted again after inlining. Blocks, and sites that never
 * ran, are shown only with `all`. */
void dump_text(function_list functions, function_list late, const fb_summary *summary, bool all);
void dump_first_runs(function_list first_runs);

#endif
