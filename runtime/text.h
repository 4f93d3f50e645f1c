/* The little of <string.h> that the runtime needs. The program may define the real functions, and
 * then they are instrumented. */
#ifndef INSTR_RUNTIME_TEXT_H
#define INSTR_RUNTIME_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

void bytes_copy(void *to, const void *from, size_t size);
bool bytes_equal(const void *a, const void *b, size_t size);

size_t string_length(const char *string);
bool string_equal(const char *a, const char *b);
const char *path_basename(const char *path);

/* A string being built in a fixed buffer. It always ends in a NUL. */
struct text {
  char *bytes;
  size_t capacity;
  size_t size;
  bool cut; /* Something did not fit. */
};

struct text text_start(char *buffer, size_t capacity);
void text_add_bytes(struct text *text, const char *bytes, size_t size);
void text_add(struct text *text, const char *string);
void text_add_number(struct text *text, uintptr_t number, unsigned base);
void text_add_hash(struct text *text, uint64_t hash);

/* Every bit of the result depends on every bit of both. */
uint64_t hash_mix(uint64_t a, uint64_t b);

#endif
