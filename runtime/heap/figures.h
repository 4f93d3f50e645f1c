/* The entries of a thread's heap module; see abi/heap_abi.h. */
#ifndef INSTR_RUNTIME_HEAP_FIGURES_H
#define INSTR_RUNTIME_HEAP_FIGURES_H

#include "abi/heap_abi.h"

#include <stdbool.h>

/* Makes `*context`, which has `depth` sites, one site longer. Returns false if there is no room. */
bool extend_context(struct instr_heap *heap, uint32_t *context, unsigned depth, uint32_t site);

void add_to_figure(struct instr_heap *heap, uint64_t key, uint64_t count);

/* Records a new peak, in place of the process's `old` one if this thread recorded that. */
void raise_peak(struct instr_heap *heap, uint32_t context, enum instr_figure figure, uint64_t old,
                uint64_t peak);

#endif
