#include "trace/text_cache.h"

#include "support/checksum.h"
#include "support/memory.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
  const void *keys[2];
  char *text;
} cached;

static bool has_keys(const void *item, const void *keys) {
  return memcmp((const void *)((const cached *)item)->keys, keys, 2 * sizeof(void *)) == 0;
}

const char *cached_text(text_cache *cache, const void *key, const void *second_key,
                        char *(*make)(const void *key, const void *second_key)) {
  const void *keys[] = {key, second_key};
  uint64_t hash = fb_hash((const void *)keys, sizeof keys);
  cached *entry = fb_set_find(cache, hash, has_keys, (const void *)keys);
  if (!entry) {
    entry = allocate(1, sizeof *entry);
    *entry = (cached){{key, second_key}, make(key, second_key)};
    checked(fb_set_add(cache, hash, entry) ? entry : NULL);
  }
  return entry->text;
}

void free_text_cache(text_cache *cache) {
  for (size_t i = 0; i < cache->capacity; i++) {
    cached *entry = cache->slots[i].item;
    free(entry ? entry->text : NULL);
    free(entry);
  }
  fb_set_free(cache);
}
