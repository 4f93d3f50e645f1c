// What trip counts and strides say about a loop.
#ifndef INSTR_LOOP_HINTS_H
#define INSTR_LOOP_HINTS_H

#include "sites.h"

namespace instr {

// `trips` is the loop's histogram, and `iterations` the sum of all its trips.
void hintLoop(const LoopSite &site, const fb_record &trips, uint64_t iterations);

void prefetch(const AccessSite &site, const fb_record &strides);

} // namespace instr
#endif
