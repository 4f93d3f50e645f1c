#include "support/bytes.h"

#include <stdlib.h>
#include <string.h>

enum { LONGEST_NUMBER = 10, FIRST_CAPACITY = 256 };

static const char ends_early[] = "a table ends early";

uint8_t *fb_buffer_extend(fb_buffer *buffer, size_t size) {
  if (buffer->failed || size > SIZE_MAX / 4 - buffer->size) {
    buffer->failed = true;
    return NULL;
  }
  if (buffer->size + size >= buffer->capacity) {
    size_t capacity = buffer->size + size + buffer->capacity + FIRST_CAPACITY;
    uint8_t *bytes = realloc(buffer->bytes, capacity);
    if (!bytes) {
      buffer->failed = true;
      return NULL;
    }
    buffer->bytes = bytes;
    buffer->capacity = capacity;
  }
  buffer->size += size;
  return buffer->bytes + buffer->size - size;
}

void fb_buffer_free(fb_buffer *buffer) {
  free(buffer->bytes);
  *buffer = (fb_buffer){0};
}

void fb_put_bytes(fb_buffer *buffer, const void *bytes, size_t size) {
  uint8_t *room = fb_buffer_extend(buffer, size);
  if (room && size)
    memcpy(room, bytes, size);
}

void fb_put_buffer(fb_buffer *buffer, const fb_buffer *other) {
  buffer->failed |= other->failed;
  fb_put_bytes(buffer, other->bytes, other->size);
}

void fb_put_fixed(fb_buffer *buffer, uint64_t number) {
  fb_put_bytes(buffer, &number, sizeof number);
}

void fb_put_number(fb_buffer *buffer, uint64_t number) {
  uint8_t *next = fb_buffer_extend(buffer, LONGEST_NUMBER);
  if (!next)
    return;
  for (; number >= 0x80; number >>= 7)
    *next++ = (uint8_t)(number | 0x80);
  *next++ = (uint8_t)number;
  buffer->size = (size_t)(next - buffer->bytes);
}

void fb_put_signed(fb_buffer *buffer, int64_t number) {
  uint64_t doubled = (uint64_t)number << 1;
  fb_put_number(buffer, number < 0 ? ~doubled : doubled);
}

/* This is a radix sort, a byte at a time. qsort would take a tenth of the time of a merge. */
void fb_sort_words(fb_buffer *buffer) {
  size_t count = buffer->size / sizeof(uint64_t);
  uint64_t bits = 0;
  for (size_t i = 0; i < count; i++)
    bits |= ((const uint64_t *)buffer->bytes)[i];
  fb_buffer spare = {.failed = buffer->failed};
  buffer->failed = !fb_buffer_extend(&spare, buffer->size);
  for (unsigned shift = 0; !buffer->failed && shift < 64 && bits >> shift; shift += 8) {
    const uint64_t *words = (const uint64_t *)buffer->bytes;
    size_t starts[UINT8_MAX + 2] = {0};
    for (size_t i = 0; i < count; i++)
      starts[(uint8_t)(words[i] >> shift) + 1]++;
    for (size_t i = 0; i <= UINT8_MAX; i++)
      starts[i + 1] += starts[i];
    for (size_t i = 0; i < count; i++)
      ((uint64_t *)spare.bytes)[starts[(uint8_t)(words[i] >> shift)]++] = words[i];
    fb_buffer sorted = spare;
    spare = *buffer;
    *buffer = sorted;
  }
  fb_buffer_free(&spare);
}

void fb_refuse(fb_cursor *cursor, fb_problem problem) {
  if (!cursor->problem)
    cursor->problem = problem;
  cursor->next = cursor->end;
}

uint64_t fb_get_long_number(fb_cursor *cursor) {
  uint64_t number = 0;
  const uint8_t *next = cursor->next;
  for (unsigned shift = 0; next < cursor->end; shift += 7) {
    uint8_t byte = *next++;
    if (shift == 63 && byte > 1) {
      fb_refuse(cursor, "a number is wider than 64 bits");
      return 0;
    }
    number |= (uint64_t)(byte & 0x7f) << shift;
    if (byte < 0x80) {
      cursor->next = next;
      return number;
    }
  }
  fb_refuse(cursor, ends_early);
  return 0;
}

uint64_t fb_get_little_endian(fb_cursor *cursor, size_t size) {
  uint64_t number = 0;
  if ((size_t)(cursor->end - cursor->next) < size) {
    fb_refuse(cursor, ends_early);
    return 0;
  }
  memcpy(&number, cursor->next, size);
  cursor->next += size;
  return number;
}

uint64_t fb_get_fixed(fb_cursor *cursor) {
  return fb_get_little_endian(cursor, sizeof(uint64_t));
}

void *fb_expect_dense_items(fb_cursor *cursor, uint64_t count, size_t size, unsigned per_byte) {
  if (count > (uint64_t)(cursor->end - cursor->next) * per_byte + per_byte - 1)
    fb_refuse(cursor, "a list is longer than the table that holds it");
  if (cursor->problem)
    return NULL;
  void *items = fb_arena_array(cursor->arena, count, size);
  if (!items)
    fb_refuse(cursor, fb_no_memory);
  return items;
}

void *fb_get_items(fb_cursor *cursor, uint32_t *count, size_t size) {
  uint32_t claimed = fb_get_u32(cursor);
  void *items = fb_expect_items(cursor, claimed, size);
  *count = items ? claimed : 0;
  return items;
}

fb_problem fb_cursor_finish(fb_cursor *cursor) {
  if (cursor->next != cursor->end)
    fb_refuse(cursor, "a table has bytes left over");
  return cursor->problem;
}
