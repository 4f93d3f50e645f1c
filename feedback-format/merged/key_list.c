#include "merged/key_list.h"

enum { PAGE_KEYS = 63, PAGE_BYTES = (PAGE_KEYS + 1) * sizeof(uint64_t) };

/* A page of keys. The checksum comes first because the last page may be short. */
typedef struct {
  uint64_t checksum;
  uint64_t keys[PAGE_KEYS];
  size_t count;
} page;

static uint64_t page_checksum(const uint64_t *keys, size_t count, uint64_t number) {
  return fb_hash(keys, count * sizeof *keys) + number;
}

static size_t keep_distinct(uint64_t *keys, size_t count) {
  if (!count)
    return 0;
  size_t kept = 1;
  for (size_t i = 1; i < count; i++)
    if (keys[i] != keys[kept - 1])
      keys[kept++] = keys[i];
  return kept;
}

void fb_put_key_list(fb_buffer *section, fb_buffer *keys) {
  fb_sort_words(keys);
  uint64_t *words = (uint64_t *)keys->bytes;
  size_t count = keep_distinct(words, keys->size / sizeof *words);
  for (size_t first = 0; first < count; first += PAGE_KEYS) {
    size_t length = count - first < PAGE_KEYS ? count - first : PAGE_KEYS;
    fb_put_fixed(section, page_checksum(words + first, length, first / PAGE_KEYS));
    fb_put_bytes(section, words + first, length * sizeof *words);
  }
  section->failed |= keys->failed;
  fb_buffer_free(keys);
}

static fb_problem read_page(fb_readable from, const fb_section *section, uint64_t number,
                            page *out) {
  uint64_t left = section->size - number * PAGE_BYTES;
  size_t size = left < PAGE_BYTES ? left : PAGE_BYTES;
  if (size % sizeof(uint64_t) || size == sizeof(uint64_t))
    return "a list of keys has an impossible size";
  out->count = size / sizeof(uint64_t) - 1;
  fb_problem problem = fb_read(from, section->offset + number * PAGE_BYTES, out, size);
  if (!problem && out->checksum != page_checksum(out->keys, out->count, number))
    return "a list of keys fails its checksum";
  return problem;
}

fb_problem fb_find_keys(fb_readable from, const fb_section *section, uint64_t least, uint64_t most,
                        fb_buffer *found) {
  uint64_t page_count = (section->size + PAGE_BYTES - 1) / PAGE_BYTES;
  uint64_t first = 0;
  page current = {0};
  for (uint64_t end = page_count; first < end;) {
    uint64_t middle = first + (end - first) / 2;
    fb_problem problem = read_page(from, section, middle, &current);
    if (problem)
      return problem;
    if (current.keys[current.count - 1] < least)
      first = middle + 1;
    else
      end = middle;
  }
  for (bool more = true; more && first < page_count; first++) {
    fb_problem problem = read_page(from, section, first, &current);
    if (problem)
      return problem;
    for (size_t i = 0; i < current.count; i++)
      if (current.keys[i] >= least && current.keys[i] <= most)
        fb_put_fixed(found, current.keys[i]);
    more = current.keys[current.count - 1] < most;
  }
  return found->failed ? fb_no_memory : NULL;
}
