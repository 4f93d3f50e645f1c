/* Arithmetic on whole blocks, whose words are counters, value tables and target tables. */
#ifndef INSTR_RUNTIME_WORDS_H
#define INSTR_RUNTIME_WORDS_H

#include "head.h"

struct image;

/* Whether any word of a private mapping is not zero. Quick if its pages were never used. */
bool words_are_touched(const struct head *head, const uint64_t *words);

/* Gives name ids to the targets that were counted before registration. Needs the lock. */
void words_name_targets(struct image *image, uint64_t *words);

/* Adds `from`, a private mapping, to `to` unless that is NULL, and zeroes it. */
void words_move(const struct head *head, uint64_t *to, uint64_t *from);

/* Replaces `earlier`, an old state of `now`, with what has been counted since. */
void words_since(const struct head *head, uint64_t *earlier, const uint64_t *now);

#endif
