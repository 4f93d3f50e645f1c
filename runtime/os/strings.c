#include "os/strings.h"

static const char digits[] = "0123456789abcdef";

/* This compares 16 bytes at a time, because every run compares the module tables with its file's.
 */
bool bytes_equal(const void *a, const void *b, size_t size) {
  typedef uint64_t chunk __attribute__((vector_size(16), aligned(1), may_alias));
  chunk difference = {0, 0};
  size_t chunks = size / sizeof(chunk);
#pragma GCC unroll 4
  for (size_t i = 0; i < chunks; i++)
    difference |= ((const chunk *)a)[i] ^ ((const chunk *)b)[i];
  uint64_t bits = difference[0] | difference[1];
  for (size_t i = chunks * sizeof(chunk); i < size; i++)
    bits |= ((const unsigned char *)a)[i] ^ ((const unsigned char *)b)[i];
  return bits == 0;
}

size_t string_length(const char *string) {
  size_t length = 0;
  while (string[length])
    length++;
  return length;
}

bool string_equal(const char *a, const char *b) {
  for (; *a && *a == *b; a++)
    b++;
  return *a == *b;
}

const char *path_basename(const char *path) {
  const char *name = path;
  for (; *path; path++)
    if (*path == '/')
      name = path + 1;
  return name;
}

const char *skip_dots(const char *name) {
  while (*name == '.')
    name++;
  return name;
}

struct text text_start(char *buffer, size_t capacity) {
  buffer[0] = '\0';
  return (struct text){buffer, capacity, 0, false};
}

void text_add_bytes(struct text *text, const char *bytes, size_t size) {
  size_t room = text->capacity - text->size - 1;
  if (size > room) {
    size = room;
    text->cut = true;
  }
  bytes_copy(text->bytes + text->size, bytes, size);
  text->size += size;
  text->bytes[text->size] = '\0';
}

void text_add(struct text *text, const char *string) {
  text_add_bytes(text, string, string_length(string));
}

void text_add_number(struct text *text, uintptr_t number, unsigned base) {
  uintptr_t scale = 1;
  while (number / scale >= base)
    scale *= base;
  for (; scale; scale /= base)
    text_add_bytes(text, &digits[number / scale % base], 1);
}

void text_add_hash(struct text *text, uint64_t hash) {
  for (int shift = 60; shift >= 0; shift -= 4)
    text_add_bytes(text, &digits[hash >> shift & 15], 1);
}

/* SplitMix64's output function. */
uint64_t hash_mix(uint64_t a, uint64_t b) {
  uint64_t x = a + (b + 1) * UINT64_C(0x9e3779b97f4a7c15);
  x = (x ^ x >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
  x = (x ^ x >> 27) * UINT64_C(0x94d049bb133111eb);
  return x ^ x >> 31;
}
