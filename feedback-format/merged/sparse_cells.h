/* Encodes the cells of a function in a full merged file, so that they are quick to sum. A control
 * byte for each cell that is not 0 says how many zeros come before it, and how many bytes it has.
 * Reading them thus takes no branch that depends on the counts. */
#ifndef FB_MERGED_SPARSE_CELLS_H
#define FB_MERGED_SPARSE_CELLS_H

#include "support/bytes.h"

/* Each inlined copy costs a reader memory for every table of its function. So its counts start with
 * a zero byte for every so many tables. */
enum { FB_TABLES_PER_BYTE = 64 };

void fb_put_sparse_cells(fb_buffer *out, const uint64_t *cells, size_t count);

/* Adds the cells, times `weight`, to `sums`. After a problem, some may have been added. */
void fb_add_sparse_cells(fb_cursor *in, uint64_t *sums, size_t count, uint64_t weight);

#endif
