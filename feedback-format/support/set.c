#include "support/set.h"

#include <stdlib.h>

enum { FIRST_CAPACITY = 16 };

void *fb_set_find(const fb_set *set, uint64_t hash, bool (*matches)(const void *, const void *),
                  const void *key) {
  if (!set->count)
    return NULL;
  size_t mask = set->capacity - 1;
  for (size_t i = hash & mask; set->slots[i].item; i = (i + 1) & mask)
    if (set->slots[i].hash == hash && (!matches || matches(set->slots[i].item, key)))
      return set->slots[i].item;
  return NULL;
}

static void place(fb_set_slot *slots, size_t capacity, fb_set_slot slot) {
  size_t i = slot.hash & (capacity - 1);
  while (slots[i].item)
    i = (i + 1) & (capacity - 1);
  slots[i] = slot;
}

bool fb_set_reserve(fb_set *set, size_t extra) {
  if (set->count + extra <= set->capacity / 2)
    return true;
  size_t capacity = set->capacity ? set->capacity : FIRST_CAPACITY;
  while (set->count + extra > capacity / 2)
    capacity *= 2;
  fb_set_slot *slots = calloc(capacity, sizeof *slots);
  if (!slots)
    return false;
  for (size_t i = 0; i < set->capacity; i++)
    if (set->slots[i].item)
      place(slots, capacity, set->slots[i]);
  free(set->slots);
  set->slots = slots;
  set->capacity = capacity;
  return true;
}

bool fb_set_add(fb_set *set, uint64_t hash, void *item) {
  if (!fb_set_reserve(set, 1))
    return false;
  place(set->slots, set->capacity, (fb_set_slot){hash, item});
  set->count++;
  return true;
}

void fb_set_free(fb_set *set) {
  free(set->slots);
  *set = (fb_set){0};
}
