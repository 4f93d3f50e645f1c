/* The two outputs of `instr dump`. Both stop early if standard output fails. */
#ifndef INSTR_DUMP_H
#define INSTR_DUMP_H

#include <instr/feedback.h>

void dump_json(const fb_function *const *functions, size_t count);

/* Sites that never ran, and blocks, are shown only with `all`. */
void dump_text(const fb_function *const *functions, size_t count, const fb_summary *summary,
               bool all);

#endif
