/* What a block held when this process claimed it: the counts of earlier runs. */
#ifndef INSTR_RUNTIME_BASELINE_H
#define INSTR_RUNTIME_BASELINE_H

#include <stddef.h>
#include <stdint.h>

/* NULL stands for all zeros. */
struct baseline;

int baseline_take(const uint64_t *words, size_t count, struct baseline **result);

/* Makes `words` what they were, without dirtying a page that needs no change. */
void baseline_restore(const struct baseline *baseline, uint64_t *words, size_t count);

void baseline_free(struct baseline *baseline);

#endif
