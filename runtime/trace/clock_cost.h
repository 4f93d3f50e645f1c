/* Measures what an exact clock adds to the time between two events, for readers to take off. */
#ifndef INSTR_RUNTIME_TRACE_CLOCK_COST_H
#define INSTR_RUNTIME_TRACE_CLOCK_COST_H

#include <stdint.h>

/* Returns the ticks that INSTR_CLOCK_BATCH events take. */
uint64_t measure_clock_cost(void);

#endif
