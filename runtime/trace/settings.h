/* What the environment says about tracing; docs/traces.md lists the variables. */
#ifndef INSTR_RUNTIME_TRACE_SETTINGS_H
#define INSTR_RUNTIME_TRACE_SETTINGS_H

#include "abi/trace_abi.h"

#include <stdbool.h>

struct trace_settings {
  bool starts_off;
  bool exact_clock;
  bool samples;   /* It implies an exact clock. */
  uint64_t limit; /* In bytes. */
  int64_t skip;
  int64_t burst_events;
  int64_t burst_gap;
  char selection[INSTR_SELECTION_SIZE];
};

/* `settings` starts zeroed. Warns of a value that makes no sense, and takes the default for it. */
void trace_settings_read(struct trace_settings *settings);

#endif
