/* Writes and reads variable-length integers. A buffer or cursor remembers its first failure, so
 * callers need to check only once, at the end. */
#ifndef FB_SUPPORT_BYTES_H
#define FB_SUPPORT_BYTES_H

#include "support/arena.h"
#include "support/error.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "fixed-size fields are copied as is");

/* A zeroed buffer is empty. */
typedef struct {
  uint8_t *bytes;
  size_t size;
  size_t capacity;
  bool failed; /* Memory ran out. */
} fb_buffer;

/* Appends `size` uninitialised bytes and returns their address, or NULL on failure. */
uint8_t *fb_buffer_extend(fb_buffer *buffer, size_t size);
void fb_buffer_free(fb_buffer *buffer);

void fb_put_bytes(fb_buffer *buffer, const void *bytes, size_t size);
void fb_put_buffer(fb_buffer *buffer, const fb_buffer *other);
void fb_put_fixed(fb_buffer *buffer, uint64_t number);
void fb_put_number(fb_buffer *buffer, uint64_t number);
void fb_put_signed(fb_buffer *buffer, int64_t number);

/* Sorts a buffer of uint64_t into rising order, in linear time. */
void fb_sort_words(fb_buffer *buffer);

/* A cursor is a read position. After a problem, every read returns 0. */
typedef struct {
  const uint8_t *next;
  const uint8_t *end;
  fb_problem problem; /* The first problem that occurred. */
  fb_arena *arena;    /* Decoded items are allocated here. */
  const char **strings;
  uint32_t string_count;
} fb_cursor;

void fb_refuse(fb_cursor *cursor, fb_problem problem);

uint64_t fb_get_long_number(fb_cursor *cursor);
uint64_t fb_get_fixed(fb_cursor *cursor);

/* Reads a number of `size` bytes, which is at most 8. */
uint64_t fb_get_little_endian(fb_cursor *cursor, size_t size);

static inline uint64_t fb_get_number(fb_cursor *cursor) {
  if (cursor->next < cursor->end && *cursor->next < 0x80)
    return *cursor->next++;
  return fb_get_long_number(cursor);
}

static inline int64_t fb_get_signed(fb_cursor *cursor) {
  uint64_t number = fb_get_number(cursor);
  return (int64_t)(number & 1 ? ~(number >> 1) : number >> 1);
}

/* Reads a number below `limit`. */
static inline uint32_t fb_get_index(fb_cursor *cursor, uint64_t limit) {
  uint64_t number = fb_get_number(cursor);
  if (number < limit && number <= UINT32_MAX)
    return (uint32_t)number;
  fb_refuse(cursor, "a number is out of range");
  return 0;
}

static inline uint32_t fb_get_u32(fb_cursor *cursor) {
  return fb_get_index(cursor, UINT64_MAX);
}

/* Allocates an array for `count` items that are yet to be read. Every `per_byte` of them take at
 * least a byte of input, so a larger count is refused. That keeps memory in proportion to the
 * input. Returns NULL after a problem. */
void *fb_expect_dense_items(fb_cursor *cursor, uint64_t count, size_t size, unsigned per_byte);

static inline void *fb_expect_items(fb_cursor *cursor, uint64_t count, size_t size) {
  return fb_expect_dense_items(cursor, count, size, 1);
}

/* Like fb_expect_items, but reads the count first. After a problem *count is 0. */
void *fb_get_items(fb_cursor *cursor, uint32_t *count, size_t size);

/* Returns the cursor's problem, if any. Unread bytes count as a problem. */
fb_problem fb_cursor_finish(fb_cursor *cursor);

#endif
