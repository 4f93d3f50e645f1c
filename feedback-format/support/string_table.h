/* In a file, a string is an index into a string table, and index 0 is "". In memory, strings are
 * interned, so that equal ones have the same address. */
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
size_t fb_string_number(fb_encoder *encoder, const char *text);
void fb_put_string(fb_encoder *encoder, const char *text);

/* Appends the string table and then the body to `out`, and frees the encoder. */
void fb_encoder_finish(fb_encoder *encoder, fb_buffer *out);

/* Returns a cursor over `bytes`, after reading the string table at their start. */
fb_cursor fb_start_decoding(const fb_buffer *bytes, fb_arena *arena, fb_string_pool *pool);

/* Reads a string. The result is never NULL. */
static inline const char *fb_get_string(fb_cursor *cursor) {
  uint32_t number = fb_get_index(cursor, (uint64_t)cursor->string_count + 1);
  return number ? cursor->strings[number - 1] : fb_no_text;
}

#endif
