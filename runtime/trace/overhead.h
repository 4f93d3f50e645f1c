/* Measures the time in an exact trace that is not the program's, for readers to take off. */
#ifndef INSTR_RUNTIME_TRACE_OVERHEAD_H
#define INSTR_RUNTIME_TRACE_OVERHEAD_H

#include <stdint.h>

/* Returns the ticks that INSTR_CLOCK_BATCH events take. */
uint64_t measure_clock_cost(void);

/* Returns the nanoseconds that this thread has spent waiting for a processor, or 0 if the kernel
 * does not say. */
uint64_t time_in_run_queue(void);

#endif
