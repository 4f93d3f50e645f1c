/* Arithmetic on whole blocks, whose words are counters, value tables and target tables. */
#ifndef INSTR_RUNTIME_WORDS_H
#define INSTR_RUNTIME_WORDS_H

#include "head.h"

/* Whether any word is not zero. Makes no system call. */
bool words_are_touched(const struct head *head, const uint64_t *words);

/* Maps all the pages for reading at once, which is far quicker than a fault for each. */
void words_prefault(const struct head *head, const uint64_t *words);

struct instr_target_table *words_target_tables(const struct instr_tally_module *module,
                                               uint64_t *words);

/* Adds `from`, a private mapping, to `to` unless that is NULL, and zeroes it. */
void words_move(const struct head *head, uint64_t *to, uint64_t *from);

/* Replaces `earlier`, an old state of `now`, with what has been counted since. */
void words_since(const struct head *head, uint64_t *earlier, const uint64_t *now);

#endif
