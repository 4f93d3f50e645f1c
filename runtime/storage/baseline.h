/* A compact copy of what a shard held when this process claimed it, which is the counts of earlier
 * runs. A reset restores it, and a snapshot subtracts it. */
#ifndef INSTR_RUNTIME_STORAGE_BASELINE_H
#define INSTR_RUNTIME_STORAGE_BASELINE_H

#include <stddef.h>
#include <stdint.h>

/* A null pointer stands for a shard of zeros. */
struct baseline;

/* The words are mapped from `offset` of the file `fd`, whose holes are left untouched. With -1 for
 * `fd`, all are read. */
int baseline_take(const uint64_t *words, size_t count, int fd, uint64_t offset,
                  struct baseline **result);

/* Restores `words`, without dirtying a page that needs no change. */
void baseline_restore(const struct baseline *baseline, uint64_t *words, size_t count);

void baseline_free(struct baseline *baseline);

#endif
