/* Memory that is freed all at once. A zeroed arena is empty. */
#ifndef FB_SUPPORT_ARENA_H
#define FB_SUPPORT_ARENA_H

#include <stddef.h>

typedef struct {
  struct fb_arena_block *blocks;
  struct fb_arena_block *spare;
  char *next;
  size_t left;
} fb_arena;

/* Returns `count` zeroed items. NULL means that memory ran out, even if `count` is 0. */
void *fb_arena_array(fb_arena *arena, size_t count, size_t size);

/* Ends the life of every allocation, but keeps memory at hand for the next ones. */
void fb_arena_reset(fb_arena *arena);
void fb_arena_free(fb_arena *arena);

#endif
