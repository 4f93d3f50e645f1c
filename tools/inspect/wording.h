/* What the parts of the dump for people have in common. */
#ifndef INSTR_INSPECT_WORDING_H
#define INSTR_INSPECT_WORDING_H

#include "support/statistics.h"
#include "support/text.h"

#include <stdlib.h>

static inline const char *plural(uint64_t count) {
  return count == 1 ? "" : "s";
}

static inline void print_name(const char *name, bool with_parameters) {
  char *plain = demangle(name, with_parameters);
  print_text(stdout, plain);
  free(plain);
}

#endif
