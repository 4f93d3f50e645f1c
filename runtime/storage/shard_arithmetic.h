/* Arithmetic on whole shards, whose words are counters, value tables and target tables. */
#ifndef INSTR_RUNTIME_STORAGE_SHARD_ARITHMETIC_H
#define INSTR_RUNTIME_STORAGE_SHARD_ARITHMETIC_H

#include "storage/tally_head.h"

/* Whether any word is not zero. Makes no system call. */
bool shard_has_counts(const struct tally_head *head, const uint64_t *words);

/* Maps all the pages for reading at once, which is far quicker than a fault for each. */
void shard_prefault(const struct tally_head *head, const uint64_t *words);

struct instr_target_table *shard_target_tables(const struct instr_tally_module *module,
                                               uint64_t *words);

/* Adds the counts in `from` to `to`, or discards them if `to` is NULL, and zeroes `from`. */
void shard_move_counts(const struct tally_head *head, uint64_t *to, uint64_t *from);

/* Replaces `earlier`, an old state of `now`, with what has been counted since. */
void shard_subtract(const struct tally_head *head, uint64_t *earlier, const uint64_t *now);

#endif
