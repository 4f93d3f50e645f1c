#include "support/string_table.h"

#include "support/checksum.h"

#include <string.h>

const char fb_no_text[] = "";

typedef struct {
  const char *text;
  size_t number;
} numbered_string;

/* String tables of one build are much alike, so the string that last came after this one is a good
 * guess for the next. */
typedef struct fb_interned {
  struct fb_interned *follower;
  size_t size; /* With the NUL. */
  char text[];
} fb_interned;

static bool is_text(const void *item, const void *text) {
  return strcmp(((const fb_interned *)item)->text, text) == 0;
}

static fb_interned *intern(fb_string_pool *pool, const char *text, size_t length) {
  uint64_t hash = fb_hash(text, length);
  fb_interned *string = fb_set_find(&pool->strings, hash, is_text, text);
  if (string)
    return string;
  string = fb_arena_array(&pool->arena, sizeof *string + length + 1, 1);
  if (!string)
    return NULL;
  string->size = length + 1;
  memcpy(string->text, text, string->size);
  return fb_set_add(&pool->strings, hash, string) ? string : NULL;
}

const char *fb_intern(fb_string_pool *pool, const char *text) {
  if (!*text)
    return fb_no_text;
  fb_interned *string = intern(pool, text, strlen(text));
  return string ? string->text : NULL;
}

void fb_string_pool_free(fb_string_pool *pool) {
  fb_arena_free(&pool->arena);
  fb_set_free(&pool->strings);
}

int fb_compare_text(const char *left, const char *right) {
  return left == right ? 0 : strcmp(left ? left : "", right ? right : "");
}

static bool has_text(const void *item, const void *text) {
  return fb_compare_text(((const numbered_string *)item)->text, text) == 0;
}

size_t fb_string_number(fb_encoder *encoder, const char *text) {
  if (!text || !*text)
    return 0;
  size_t length = strlen(text);
  uint64_t hash = fb_hash(text, length);
  numbered_string *string = fb_set_find(&encoder->strings, hash, has_text, text);
  if (string)
    return string->number;
  string = fb_arena_array(&encoder->arena, 1, sizeof *string);
  if (!string || !fb_set_add(&encoder->strings, hash, string)) {
    encoder->body.failed = true;
    return 0;
  }
  *string = (numbered_string){text, encoder->strings.count};
  fb_put_bytes(&encoder->text, text, length + 1);
  return string->number;
}

void fb_put_string(fb_encoder *encoder, const char *text) {
  fb_put_number(&encoder->body, fb_string_number(encoder, text));
}

void fb_encoder_finish(fb_encoder *encoder, fb_buffer *out) {
  fb_put_number(out, encoder->strings.count);
  fb_put_buffer(out, &encoder->text);
  fb_put_buffer(out, &encoder->body);
  fb_buffer_free(&encoder->text);
  fb_buffer_free(&encoder->body);
  fb_set_free(&encoder->strings);
  fb_arena_free(&encoder->arena);
}

/* Returns NULL after a problem. */
static fb_interned *get_text(fb_cursor *cursor, fb_string_pool *pool, fb_interned *before) {
  size_t left = (size_t)(cursor->end - cursor->next);
  fb_interned *string = before ? before->follower : NULL;
  if (!string || string->size > left || memcmp(string->text, cursor->next, string->size) != 0) {
    const uint8_t *nul = memchr(cursor->next, 0, left);
    string = nul ? intern(pool, (const char *)cursor->next, (size_t)(nul - cursor->next)) : NULL;
    if (!string)
      fb_refuse(cursor, nul ? fb_no_memory : "a string table ends early");
  }
  if (before)
    before->follower = string;
  cursor->next += string ? string->size : 0;
  return string;
}

fb_cursor fb_start_decoding(const fb_buffer *bytes, fb_arena *arena, fb_string_pool *pool) {
  /* An empty buffer has no bytes at all, and nothing may be added to a null pointer. */
  const uint8_t *start = bytes->bytes ? bytes->bytes : (const uint8_t *)fb_no_text;
  fb_cursor cursor = {.next = start, .end = start + bytes->size, .arena = arena};
  cursor.strings = (const char **)fb_get_items(&cursor, &cursor.string_count, sizeof(char *));
  fb_interned *string = NULL;
  for (uint32_t i = 0; i < cursor.string_count; i++) {
    string = get_text(&cursor, pool, string);
    cursor.strings[i] = string && *string->text ? string->text : fb_no_text;
  }
  return cursor;
}
