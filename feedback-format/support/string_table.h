/* Strings in files are numbers into a string table, where 0 is "". Strings in memory are interned,
 * so that equal ones have one address. */
#ifndef FB_SUPPORT_STRING_TABLE_H
#define FB_SUPPORT_STRING_TABLE_H

#include "support/bytes.h"
#include "support/set.h"

/* A zeroed pool is empty. */
typedef struct {
  fb_arena arena;
  fb_set strings;
} fb_string_pool;

/* The interned "". */
extern const char fb_no_text[];

/* Returns NULL if memory ran out. */
const char *fb_intern(fb_string_pool *pool, const char *text);
void fb_string_pool_free(fb_string_pool *pool);

/* Like strcmp, but quick for interned strings. */
int fb_compare_text(const char *left, const char *right);

/* Builds a string table and the body that refers to it. A zeroed encoder is empty. */
typedef struct {
  fb_buffer body;
  fb_buffer text;
  fb_set strings;
  fb_arena arena;
} fb_encoder;

/* `text` must outlive the encoder. NULL stands for "". */
void fb_put_string(fb_encoder *encoder, const char *text);

/* Appends the string table and then the body to `out`, and frees the encoder. */
void fb_encoder_finish(fb_encoder *encoder, fb_buffer *out);

/* Starts to decode `bytes`, and reads the string table at their head. */
fb_cursor fb_start_decoding(const fb_buffer *bytes, fb_arena *arena, fb_string_pool *pool);

/* Never NULL. */
const char *fb_get_string(fb_cursor *cursor);

#endif
