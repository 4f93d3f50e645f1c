/* Encodes the cells of a function's tables in a lean file. Most of them follow from a few others: a
 * block's count from its incoming edges, and a site's count from that of some block or edge. So the
 * blocks are written as their differences from the flow, and other cells as references to counts
 * that were written before. */
#ifndef FB_MERGED_CELL_CODEC_H
#define FB_MERGED_CELL_CODEC_H

#include "merged/streams.h"
#include "model/table_layout.h"

/* Returns a number for each cell of a table of blocks. For a block it is the number of its edges.
 * For an edge it is the cell of the block that it leads to, or `cell_count` if that is not a later
 * one. NULL means that memory ran out. */
const uint32_t *fb_make_graph(fb_arena *arena, const fb_layout *blocks);

/* The cells of one table, in a function or an inlined copy with this many invocations. */
typedef struct {
  size_t count;
  const uint32_t *graph; /* NULL unless the table has blocks. */
  uint64_t invocations;
  fb_buffer *known; /* The counts that can be referred to. Empty it for each function or copy. */
} fb_cell_shape;

void fb_put_cells(fb_part_writer *writer, fb_cell_shape shape, const uint64_t *cells);

/* `cells` is zeroed, and has one to spare. */
void fb_get_cells(fb_part_reader *reader, fb_cell_shape shape, uint64_t *cells);

#endif
