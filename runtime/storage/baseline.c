/* Every run takes a baseline and few use it, so it must be quick to make and small. Most words are
 * zero, so it stores only the groups of eight words that have any other value. */
#include "storage/baseline.h"

#include "os/sys.h"

enum { GROUP_WORDS = 8, GROUP_BYTES = GROUP_WORDS * sizeof(uint64_t) };

struct baseline {
  size_t mapped;
  size_t length;
  /* For each stored group: a tag, then its words that are not zero. The tag is the group's number
   * times 256, plus one bit for each word that is stored. */
  uint64_t items[];
};

static bool group_is_zero(const uint64_t *group) {
  return !(group[0] | group[1] | group[2] | group[3] | group[4] | group[5] | group[6] | group[7]);
}

/* Returns the number of items added. It may write one more than that, which saves a branch per
 * word. */
static size_t add_group(uint64_t *items, const uint64_t *group, size_t number) {
  uint64_t tag = (uint64_t)number << GROUP_WORDS;
  size_t length = 1;
  for (unsigned i = 0; i < GROUP_WORDS; i++) {
    unsigned kept = group[i] != 0;
    items[length] = group[i];
    length += kept;
    tag |= kept << i;
  }
  items[0] = tag;
  return length;
}

/* A shard is padded to whole pages, so its last group is whole too. */
static size_t group_count(size_t words) {
  return (words + GROUP_WORDS - 1) / GROUP_WORDS;
}

/* The number of the group at `place` in a file, rounded down, and at most `groups`. */
static size_t group_at(uint64_t place, uint64_t offset, size_t groups) {
  uint64_t number = (place - offset) / GROUP_BYTES;
  return number < groups ? (size_t)number : groups;
}

int baseline_take(const uint64_t *words, size_t count, int fd, uint64_t offset,
                  struct baseline **result) {
  size_t groups = group_count(count);
  size_t most_items = groups * (GROUP_WORDS + 1) + 1;
  size_t mapped = (size_t)round_to_pages(sizeof **result + most_items * sizeof(uint64_t));
  struct baseline *baseline = sys_map_zeros(NULL, mapped);
  if (!baseline)
    return -ENOMEM;
  size_t length = 0;
  for (size_t i = 0; i < groups;) {
    struct file_range data = {offset, UINT64_MAX};
    if (fd >= 0)
      data = sys_find_data(fd, offset + (uint64_t)i * GROUP_BYTES);
    size_t last = group_at(data.end - 1, offset, groups - 1);
    for (i = group_at(data.begin, offset, groups); i <= last; i++)
      if (!group_is_zero(words + i * GROUP_WORDS))
        length += add_group(baseline->items + length, words + i * GROUP_WORDS, i);
  }
  baseline->length = length;
  baseline->mapped = (size_t)round_to_pages(sizeof *baseline + length * sizeof(uint64_t));
  sys_unmap((char *)baseline + baseline->mapped, mapped - baseline->mapped);
  *result = baseline;
  return 0;
}

void baseline_restore(const struct baseline *baseline, uint64_t *words, size_t count) {
  size_t next = 0;
  for (size_t number = 0; number < group_count(count); number++) {
    uint64_t tag = 0;
    if (baseline && next < baseline->length && baseline->items[next] >> GROUP_WORDS == number)
      tag = baseline->items[next++];
    uint64_t *group = words + number * GROUP_WORDS;
    for (unsigned i = 0; i < GROUP_WORDS; i++) {
      uint64_t word = tag >> i & 1 ? baseline->items[next++] : 0;
      if (group[i] != word)
        group[i] = word;
    }
  }
}

void baseline_free(struct baseline *baseline) {
  if (baseline)
    sys_unmap(baseline, baseline->mapped);
}
