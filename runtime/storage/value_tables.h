/* The tables that count a site's most frequent values or call targets. Each belongs to one thread,
 * but that thread's signal handlers count in it too. */
#ifndef INSTR_RUNTIME_STORAGE_VALUE_TABLES_H
#define INSTR_RUNTIME_STORAGE_VALUE_TABLES_H

#include "abi/counters_abi.h"
#include "os/machine.h"

enum { NO_CELL = -1 };

/* Vector loads would be slower here, because they stall on a count that was just stored. */
static inline int find_key(const struct instr_value_table *table, uint64_t key) {
#pragma GCC unroll 16
  for (int i = 0; i < INSTR_TABLE_SIZE; i++)
    if (table->cells[i].key == key)
      return i;
  return NO_CELL;
}

static inline void count_hit(struct instr_value_table *table, int cell, uint8_t *hint) {
  *hint = (uint8_t)(cell * sizeof(struct instr_cell));
  count_add(&table->cells[cell].hits, 1);
}

/* Gives a key that is not in the table a cell, if need be in place of the least frequent. */
int value_table_admit(struct instr_value_table *table, uint64_t key);

/* Returns the cell with a name id, or gives it one in the same way. */
int target_table_cell(struct instr_target_table *table, uint64_t name_id);

void value_table_add(struct instr_value_table *table, uint64_t value, uint64_t count);

/* Add the counts of one table to another. Every target in `from` has its name id. */
void value_table_merge(struct instr_value_table *to, const struct instr_value_table *from);
void target_table_merge(struct instr_target_table *to, const struct instr_target_table *from);

#endif
