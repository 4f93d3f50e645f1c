/* Memory that is freed all at once. A zeroed arena is empty. */
#ifndef FB_SUPPORT_ARENA_H
#define FB_SUPPORT_ARENA_H

#include <stddef.h>

typedef struct {
  struct fb_arena_slab *slabs;
  struct fb_arena_slab *spare;
  char *next;
  size_t left;
} fb_arena;

/* Returns `count` zeroed items. NULL means that memory ran out, even if `count` is 0. */
void *fb_arena_array(fb_arena *arena, size_t count, size_t size);
void *fb_arena_copy(fb_arena *arena, const void *bytes, size_t size);

/* Invalidates every allocation, but keeps the memory for later ones. */
void fb_arena_reset(fb_arena *arena);
void fb_arena_free(fb_arena *arena);

#endif
