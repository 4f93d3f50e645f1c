/* Spare shards, and room for labels, for a process that can no longer make its tally file grow.
 *
 * They are mapped before the process drops its user, changes its root or installs a seccomp filter.
 * Using them needs neither a descriptor nor a system call. Children inherit the mapping, so
 * relatives share them out with atomic instructions. */
#ifndef INSTR_RUNTIME_STORAGE_SPARES_H
#define INSTR_RUNTIME_STORAGE_SPARES_H

#include "storage/tally_file.h"

struct spares {
  struct instr_spares *mapped; /* NULL if there are none. */
  uint64_t epoch;              /* Of the tally file that they are in. */
  uint64_t offset;
  uint32_t capacity;
  size_t shard_size;
};

enum { FEWEST_SPARES = 16, MAX_SPARES = 1024 };

/* Does nothing if there are spares in the current file already, or if the file cannot be used. */
void spares_set_aside(struct spares *spares, struct tally_file *tally);

/* Returns a shard that no live relative has taken, or NULL. Sets *is_new if it has never been used.
 */
struct instr_extent *spares_take(struct spares *spares, const struct owner *self, bool *is_new);

/* Returns a shard that has been taken, though perhaps by a process that has ended since. */
struct instr_extent *spares_share(struct spares *spares);

/* Returns whether the label is stored. */
bool spares_add_label(struct spares *spares, const char *label, size_t size);

#endif
