/* The allocator that the program would have had without ours: glibc's, or a preloaded one. */
#ifndef INSTR_ALLOCATOR_NEXT_ALLOCATOR_H
#define INSTR_ALLOCATOR_NEXT_ALLOCATOR_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
  void *(*malloc)(size_t);
  void *(*calloc)(size_t, size_t);
  void *(*realloc)(void *, size_t);
  void (*free)(void *);
  size_t (*usable_size)(void *);
} allocator_functions;

/* This works from the moment that the program is loaded. */
const allocator_functions *next_allocator(void);

/* Whether every library's calls reach our functions, and glibc's allocator is behind them. */
bool is_in_front_of_glibc(void);

#endif
