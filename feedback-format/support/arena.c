#include "support/arena.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { SLAB_SIZE = 64 * 1024 };

/* AddressSanitizer can see an overrun only if each item comes from a malloc of its own. */
#ifdef FB_ARENA_UNPOOLED
enum { LARGEST_POOLED = 0 };
#else
enum { LARGEST_POOLED = SLAB_SIZE / 8 };
#endif

struct fb_arena_slab {
  struct fb_arena_slab *next;
  bool pooled;
  uint64_t words[];
};

static void *allocate_alone(fb_arena *arena, size_t size) {
  struct fb_arena_slab *slab = calloc(1, sizeof *slab + size);
  if (!slab)
    return NULL;
  slab->next = arena->slabs;
  arena->slabs = slab;
  return slab->words;
}

static bool refill(fb_arena *arena) {
  struct fb_arena_slab *slab = arena->spare;
  if (slab)
    arena->spare = slab->next;
  else
    slab = malloc(sizeof *slab + SLAB_SIZE);
  if (!slab)
    return false;
  slab->next = arena->slabs;
  slab->pooled = true;
  arena->slabs = slab;
  arena->next = (char *)slab->words;
  arena->left = SLAB_SIZE;
  return true;
}

void *fb_arena_array(fb_arena *arena, size_t count, size_t size) {
  size_t bytes = 0;
  if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 2)
    return NULL;
  if (bytes > LARGEST_POOLED)
    return allocate_alone(arena, bytes);
  bytes = (bytes + sizeof(uint64_t) - 1) & ~(sizeof(uint64_t) - 1);
  if (bytes >= arena->left && !refill(arena))
    return NULL;
  void *items = arena->next;
  arena->next += bytes;
  arena->left -= bytes;
  return memset(items, 0, bytes);
}

void *fb_arena_copy(fb_arena *arena, const void *bytes, size_t size) {
  void *copy = fb_arena_array(arena, size, 1);
  return copy && size ? memcpy(copy, bytes, size) : copy;
}

void fb_arena_reset(fb_arena *arena) {
  while (arena->slabs) {
    struct fb_arena_slab *slab = arena->slabs;
    arena->slabs = slab->next;
    if (slab->pooled) {
      slab->next = arena->spare;
      arena->spare = slab;
    } else {
      free(slab);
    }
  }
  arena->left = 0;
}

void fb_arena_free(fb_arena *arena) {
  fb_arena_reset(arena);
  while (arena->spare) {
    struct fb_arena_slab *slab = arena->spare;
    arena->spare = slab->next;
    free(slab);
  }
}
