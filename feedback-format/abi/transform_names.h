/* The names by which users know the transformations, for the plugin and for `instr pgo --tune`.
 * They are in the order of Transform, in pass/support/options.h. */
#ifndef INSTR_ABI_TRANSFORM_NAMES_H
#define INSTR_ABI_TRANSFORM_NAMES_H

#define INSTR_TRANSFORM_NAMES                                                                      \
  "contexts", "untrained", "sizes", "divisors", "arguments", "strings", "loops", "branchless",     \
      "branches", "prefetch", "registers", "jumps", "scans", "avx2", "alignment", "plt",           \
      "library", "classes", "overlaps", "cmov", "conditions", "steps"

#endif
