/* Finds out from their symbols what the inputs of a link expect of the allocator. */
#ifndef INSTR_LINK_HEAP_SYMBOLS_H
#define INSTR_LINK_HEAP_SYMBOLS_H

#include "link/link_line.h"

typedef struct {
  char *obstacle; /* Why the system's allocator must stay, or NULL. The caller frees it. */
  bool uses_operator_new;
} heap_needs;

/* `allocator` is the path of its object file. Every member of an archive counts, whether or not the
 * linker will take it. */
heap_needs find_heap_needs(const link_line *line, const char *allocator, const char *scratch);

#endif
