/* Reads a declared module: the counts of hand-written probes, which labels explain. */
#ifndef FB_TALLY_MANUAL_PROBES_H
#define FB_TALLY_MANUAL_PROBES_H

#include "tally/solve_counts.h"

typedef struct {
  const char *name;
  const char *file;
} fb_label;

/* Adds the module's offered words, whose targets are already labelled, to the store. `labels` is
 * an array of those in the file, in order. A damaged module adds nothing. */
fb_problem fb_read_declared(const fb_build_module *module, const fb_buffer *labels, fb_store *store,
                            uint64_t weight);

#endif
