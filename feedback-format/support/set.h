/* A hash set of pointers. libc's hsearch cannot grow, and tsearch is too slow for merging. */
#ifndef FB_SUPPORT_SET_H
#define FB_SUPPORT_SET_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
  uint64_t hash;
  void *item; /* NULL in a free slot. */
} fb_set_slot;

/* A zeroed set is empty. It does not own its items. */
typedef struct {
  fb_set_slot *slots;
  size_t capacity;
  size_t count;
} fb_set;

/* `matches` may be NULL if the hash is the whole key. */
void *fb_set_find(const fb_set *set, uint64_t hash, bool (*matches)(const void *, const void *),
                  const void *key);

/* Makes sure that `extra` more items can be added. Returns false if memory ran out. */
bool fb_set_reserve(fb_set *set, size_t extra);

/* Adds an item that is not yet there. Returns false if memory ran out. */
bool fb_set_add(fb_set *set, uint64_t hash, void *item);
void fb_set_free(fb_set *set);

#endif
