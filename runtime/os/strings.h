/* The few string functions that the runtime needs. It cannot call those of <string.h>, because the
 * program may define them, and then they are instrumented. */
#ifndef INSTR_RUNTIME_OS_STRINGS_H
#define INSTR_RUNTIME_OS_STRINGS_H

#include "os/machine.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

bool bytes_equal(const void *a, const void *b, size_t size);

size_t string_length(const char *string);
bool string_equal(const char *a, const char *b);
const char *path_basename(const char *path);

/* Skips the dots that would make a file hidden, since readers of a folder may pass over those. */
const char *skip_dots(const char *name);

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

/* Hashes two words into one. */
uint64_t hash_mix(uint64_t a, uint64_t b);

#endif
