/* Finds the source lines of sampled addresses, with llvm-symbolizer. */
#ifndef INSTR_REPORT_PERF_LINES_H
#define INSTR_REPORT_PERF_LINES_H

#include "report/perf_samples.h"

/* `addresses` are those of the perf file `path`, and get sorted. Where an image has no debug
 * information, or is not the one that ran, they stay in the function that their symbol names. */
void find_sampled_lines(sampled_address **addresses, size_t count, const char *path,
                        const char *scratch, const place_index *places);

#endif
