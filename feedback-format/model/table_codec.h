/* The encoding of identities and layouts, which module tables and merged files share. */
#ifndef FB_MODEL_TABLE_CODEC_H
#define FB_MODEL_TABLE_CODEC_H

#include "model/table_layout.h"
#include "support/string_table.h"

void fb_put_identity(fb_encoder *encoder, const fb_identity *identity);
fb_identity fb_get_identity(fb_cursor *cursor);
uint32_t fb_get_identity_flags(fb_cursor *cursor);

/* Writes an entry without its count. */
void fb_put_entry(fb_encoder *encoder, const fb_entry *entry);
fb_entry fb_get_entry(fb_cursor *cursor);

/* Returns the shape that the plugin gives such a table, which then need not be written. */
uint64_t fb_usual_shape(const fb_table *table);

/* Positions are written relative to `origin`, the position of the table's function. */
void fb_put_layout(fb_encoder *encoder, const fb_table *table, fb_position origin);
fb_layout fb_get_layout(fb_cursor *cursor, fb_position origin);

#endif
