/* Where a function's probes of one kind count, whether the plugin or the program has set that up.
 */
#ifndef INSTR_RUNTIME_PROBES_PROBE_SLOTS_H
#define INSTR_RUNTIME_PROBES_PROBE_SLOTS_H

#include "abi/counters_abi.h"

/* The pointers to words are unbiased. */
struct sites {
  struct instr_image *image;
  uint64_t *slots;
  void *tables;           /* Of values or of targets, one per site. */
  const uint32_t *bounds; /* Of switches or computed gotos, as in struct instr_pu. */
  const struct cases *cases;
  uint32_t count;
};

/* Says that a probe is ignored, and why. Only the first call prints. */
void report_bad_probe(const char *fault);

#endif
