/* The encoding of identities and layouts in a lean file. It leaves out what lean functions lack. */
#ifndef FB_MERGED_LEAN_CODEC_H
#define FB_MERGED_LEAN_CODEC_H

#include "merged/streams.h"
#include "model/table_layout.h"

/* `before` is the name of the chunk's previous function, or "". */
void fb_put_lean_identity(fb_part_writer *writer, const fb_identity *identity, const char *before);
fb_identity fb_get_lean_identity(fb_part_reader *reader, fb_string_pool *pool, const char *before);

void fb_put_lean_layout(fb_part_writer *writer, const fb_table *table, fb_position origin);
fb_layout fb_get_lean_layout(fb_part_reader *reader, fb_position origin);

#endif
