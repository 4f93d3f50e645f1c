#include "os/mappings.h"

void mappings_add(struct mappings *all, const void *begin, size_t size) {
  for (unsigned i = 0; i < MAX_MAPPINGS; i++) {
    struct mapping *entry = &all->entries[i];
    uintptr_t unused = 0;
    if (entry->begin || !atomic_compare_exchange_strong(&entry->begin, &unused, (uintptr_t)begin))
      continue;
    entry->replaced = false;
    entry->grows_in_place = false;
    entry->prepare_replacement = NULL;
    entry->size = size;
    unsigned count = all->count;
    while (count <= i && !atomic_compare_exchange_weak(&all->count, &count, i + 1)) {
    }
    return;
  }
}

bool mappings_remove(struct mappings *all, const void *begin) {
  for (unsigned i = 0; i < all->count; i++) {
    struct mapping *entry = &all->entries[i];
    if (entry->begin != (uintptr_t)begin)
      continue;
    entry->size = 0;
    entry->begin = 0;
    return true;
  }
  return false;
}

struct mapping *mappings_find(struct mappings *all, const void *address) {
  for (unsigned i = 0; i < all->count; i++) {
    struct mapping *entry = &all->entries[i];
    uintptr_t begin = entry->begin;
    if (begin && (uintptr_t)address - begin < entry->size)
      return entry;
  }
  return NULL;
}
