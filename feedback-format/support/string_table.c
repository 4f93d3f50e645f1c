#include "support/string_table.h"

#include "support/checksum.h"

#include <string.h>

const char fb_no_text[] = "";

typedef struct {
  const char *text;
  size_t number;
} numbered_string;

static bool is_text(const void *item, const void *text) {
  return strcmp(item, text) == 0;
}

const char *fb_intern(fb_string_pool *pool, const char *text) {
  size_t length = strlen(text);
  if (!length)
    return fb_no_text;
  uint64_t hash = fb_hash(text, length);
  char *interned = fb_set_find(&pool->strings, hash, is_text, text);
  if (interned)
    return interned;
  interned = fb_arena_array(&pool->arena, length + 1, 1);
  if (!interned)
    return NULL;
  memcpy(interned, text, length + 1);
  return fb_set_add(&pool->strings, hash, interned) ? interned : NULL;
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

static const char *get_text(fb_cursor *cursor, fb_string_pool *pool) {
  const uint8_t *nul = memchr(cursor->next, 0, (size_t)(cursor->end - cursor->next));
  if (!nul) {
    fb_refuse(cursor, "a string table ends early");
    return fb_no_text;
  }
  const char *text = fb_intern(pool, (const char *)cursor->next);
  cursor->next = nul + 1;
  if (!text)
    fb_refuse(cursor, fb_no_memory);
  return text ? text : fb_no_text;
}

fb_cursor fb_start_decoding(const fb_buffer *bytes, fb_arena *arena, fb_string_pool *pool) {
  /* An empty buffer has no bytes at all, and nothing may be added to a null pointer. */
  const uint8_t *start = bytes->bytes ? bytes->bytes : (const uint8_t *)fb_no_text;
  fb_cursor cursor = {.next = start, .end = start + bytes->size, .arena = arena};
  cursor.strings = (const char **)fb_get_items(&cursor, &cursor.string_count, sizeof(char *));
  pthread_mutex_t *lock = cursor.string_count ? pool->lock : NULL;
  if (lock)
    pthread_mutex_lock(lock);
  for (uint32_t i = 0; i < cursor.string_count; i++)
    cursor.strings[i] = get_text(&cursor, pool);
  if (lock)
    pthread_mutex_unlock(lock);
  return cursor;
}

const char *fb_get_string(fb_cursor *cursor) {
  uint32_t number = fb_get_index(cursor, (uint64_t)cursor->string_count + 1);
  return number ? cursor->strings[number - 1] : fb_no_text;
}
