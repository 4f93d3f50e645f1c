/* The allocator that the program would have had without ours: glibc's, or a preloaded one. */
#ifndef INSTR_ALLOCATOR_NEXT_ALLOCATOR_H
#define INSTR_ALLOCATOR_NEXT_ALLOCATOR_H

#include <stdbool.h>
#include <stddef.h>

enum { ALLOCATOR_FUNCTIONS = 5 };

typedef union {
  struct {
    void *(*malloc)(size_t);
    void *(*calloc)(size_t, size_t);
    void *(*realloc)(void *, size_t);
    void (*free)(void *);
    size_t (*usable_size)(void *);
  };
  void *addresses[ALLOCATOR_FUNCTIONS];
} allocator_functions;

/* glibc's dlsym, and not the one in lookups.c. */
void *real_dlsym(void *handle, const char *name) __asm__("__real_dlsym");

/* This works from the moment that the program is loaded. */
const allocator_functions *next_allocator(void);

/* Whether every library's calls reach our functions, and glibc's allocator is behind them. */
bool is_in_front_of_glibc(void);

#endif
