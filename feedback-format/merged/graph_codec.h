/* Encodes a function's control-flow graph for a lean file. */
#ifndef FB_MERGED_GRAPH_CODEC_H
#define FB_MERGED_GRAPH_CODEC_H

#include "model/table_layout.h"
#include "support/bytes.h"

/* Writes only the blocks' edges. Returns false, having written nothing, if too many edges lead
 * past one block. */
bool fb_put_graph(fb_buffer *out, const fb_table *blocks);

/* The blocks get this position. After a problem the result is empty. */
fb_layout fb_get_graph(fb_cursor *in, fb_position position);

#endif
