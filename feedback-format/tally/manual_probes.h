/* Reads the counts of hand-written probes. They are in a declared module, which has no module
 * table: labels in the tally file say what its counters mean. See abi/counters_abi.h. */
#ifndef FB_TALLY_MANUAL_PROBES_H
#define FB_TALLY_MANUAL_PROBES_H

#include "tally/solve_counts.h"

typedef struct {
  const char *name;
  const char *file;
} fb_label;

/* Adds the module's offered words to the store. Its call targets must already have their labels.
 * `labels` is an array of the file's labels, in the file's order. A damaged module adds nothing. */
fb_problem fb_read_declared(const fb_build_module *module, const fb_buffer *labels, fb_store *store,
                            uint64_t weight);

#endif
