/* In a store and in a merged file, each calling context of the heap is a function of its own, so it
 * is summed and written like any other. All have one name and FB_FUNCTION_HEAP, and the checksum
 * tells them apart. One more, whose checksum is 0, holds the totals. */
#ifndef FB_MODEL_HEAP_H
#define FB_MODEL_HEAP_H

#include "abi/heap_abi.h"
#include "model/store.h"

#define FB_HEAP_NAME "<heap>"

/* The kinds of their tables. A table of frames has a record for each. A table of figures has one
 * open record, whose name is the allocator's, and whose entries' values are keys of figures in the
 * context 0. */
enum { FB_HEAP_FRAMES = 19, FB_HEAP_FIGURES = 20 };

/* The totals have these figures too. */
enum { FB_FIGURE_ALLOCATIONS = 64, FB_FIGURE_SAMPLES };

/* Fills in `heap` from the published functions that have that name. Returns false if memory ran
 * out. */
bool fb_view_heap(fb_arena *arena, const fb_function *const *parts, size_t count, fb_heap *heap);

#endif
