#include "support/arena.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK_SIZE = 64 * 1024 };

/* AddressSanitizer sees an overrun only if each allocation has a block of its own. */
#ifdef FB_ARENA_UNPOOLED
enum { LARGEST_POOLED = 0 };
#else
enum { LARGEST_POOLED = BLOCK_SIZE / 8 };
#endif

struct fb_arena_block {
  struct fb_arena_block *next;
  bool pooled;
  uint64_t words[];
};

static void *allocate_alone(fb_arena *arena, size_t size) {
  struct fb_arena_block *block = calloc(1, sizeof *block + size);
  if (!block)
    return NULL;
  block->next = arena->blocks;
  arena->blocks = block;
  return block->words;
}

static bool refill(fb_arena *arena) {
  struct fb_arena_block *block = arena->spare;
  if (block)
    arena->spare = block->next;
  else
    block = malloc(sizeof *block + BLOCK_SIZE);
  if (!block)
    return false;
  block->next = arena->blocks;
  block->pooled = true;
  arena->blocks = block;
  arena->next = (char *)block->words;
  arena->left = BLOCK_SIZE;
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

void fb_arena_reset(fb_arena *arena) {
  while (arena->blocks) {
    struct fb_arena_block *block = arena->blocks;
    arena->blocks = block->next;
    if (block->pooled) {
      block->next = arena->spare;
      arena->spare = block;
    } else {
      free(block);
    }
  }
  arena->left = 0;
}

void fb_arena_free(fb_arena *arena) {
  fb_arena_reset(arena);
  while (arena->spare) {
    struct fb_arena_block *block = arena->spare;
    arena->spare = block->next;
    free(block);
  }
}
