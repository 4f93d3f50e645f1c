#include "probes/probe_slots.h"

#include "os/warning.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

void report_bad_probe(const char *fault) {
  static atomic_bool reported;
  if (!reported && !atomic_exchange(&reported, true))
    print_warning((const char *[]){"ignoring a probe ", fault, ", and any other bad ones", NULL});
}
