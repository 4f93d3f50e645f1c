/* Dead writes as the commands show them. */
#ifndef INSTR_TRACE_DEAD_WRITES_H
#define INSTR_TRACE_DEAD_WRITES_H

#include "support/json.h"

#include <instr/trace.h>

/* Writes the members of the object that `instr dead-writes --json` prints, with at most
 * `most_pairs` pairs. For a page, C++ names are demangled. */
void write_dead_writes(json_writer *json, const fb_dead_writes *results, size_t most_pairs);

#endif
