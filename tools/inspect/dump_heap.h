/* The heap's part of the dump for people. */
#ifndef INSTR_INSPECT_DUMP_HEAP_H
#define INSTR_INSPECT_DUMP_HEAP_H

#include <instr/feedback.h>

/* Prints nothing if there are no contexts. */
void dump_heap(const fb_heap *heap, bool all);

#endif
