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

/* Only next_allocator uses these two. */
extern allocator_functions next_functions;
void look_up_next_functions(void);

/* This works from the moment that the program is loaded. */
static inline const allocator_functions *next_allocator(void) {
  if (__builtin_expect(!next_functions.usable_size, 0))
    look_up_next_functions();
  return &next_functions;
}

/* Whether every library's calls reach our functions, and glibc's allocator is behind them. */
bool is_in_front_of_glibc(void);

#endif
