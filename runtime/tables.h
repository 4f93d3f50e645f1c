/* Counting in words and in tables. One thread owns them, but its signal handlers count there too.
 */
#ifndef INSTR_RUNTIME_TABLES_H
#define INSTR_RUNTIME_TABLES_H

#include "abi/counters_abi.h"

/* A handler cannot come between the load and the store of one instruction. */
static inline void count_add(uint64_t *word, uint64_t amount) {
#ifdef __x86_64__
  __asm__ volatile("addq %1, %0" : "+m"(*word) : "er"(amount) : "cc");
#else
  __asm__ volatile("addl %2, (%1); adcl %3, 4(%1)"
                   : "+m"(*word)
                   : "r"(word), "ir"((uint32_t)amount), "ir"((uint32_t)(amount >> 32))
                   : "cc");
#endif
}

void value_table_add(struct instr_value_table *table, uint64_t value, uint64_t count);

/* Add the counts of one table to another. Every target in `from` has its name id. */
void value_table_merge(struct instr_value_table *to, const struct instr_value_table *from);
void target_table_merge(struct instr_target_table *to, const struct instr_target_table *from);

#endif
