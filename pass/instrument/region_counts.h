// Gives a function the table of Clang's region counters; see support/clang_regions.h.
#ifndef INSTR_INSTRUMENT_REGION_COUNTS_H
#define INSTR_INSTRUMENT_REGION_COUNTS_H

#include "instrument/edge_counts.h"

namespace instr {

// All other records must have their counts by now. A function whose counters are not known gets no
// table.
void countRegions(ProbeBuilder &prober, EdgeCounts &edges);

} // namespace instr
#endif
