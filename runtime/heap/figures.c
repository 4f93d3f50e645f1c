#include "heap/figures.h"

#include "storage/value_tables.h"

/* A key has one table in each of three ever larger groups, and goes to the first that has room. So
 * a program with few entries touches few pages. Each group ends this many times as far on as the
 * one before. */
enum { GROUPS = 3, GROWTH = 4 };

/* Returns the table that has the key, or else the first whose cell `limit` is free, or the last. */
static struct instr_value_table *table_for(struct instr_value_table *tables, uint32_t count,
                                           uint64_t key, unsigned limit) {
  uint32_t number = instr_heap_number(key) / 2;
  uint32_t first = 0;
  uint32_t end = count / GROWTH / GROWTH;
  struct instr_value_table *table = NULL;
  for (int group = 0; group < GROUPS; group++, first = end, end *= GROWTH) {
    table = &tables[first + number % (end - first)];
    if (!table->cells[limit].key || find_key(table, key ^ INSTR_VALUE_SALT) != NO_CELL)
      break;
  }
  return table;
}

static struct instr_value_table *figure_table(struct instr_heap *heap, uint64_t key) {
  return table_for(heap->figures, INSTR_FIGURE_TABLES, key, INSTR_TABLE_SIZE - 1);
}

/* A context is never evicted, as figures and longer contexts refer to it. Instead, the deeper one
 * is, the fewer cells it may take. A program with many contexts thus gets shorter ones. */
bool extend_context(struct instr_heap *heap, uint32_t *context, unsigned depth, uint32_t site) {
  uint64_t key = instr_context_key(*context, site);
  unsigned limit = INSTR_TABLE_SIZE - 1 - depth;
  struct instr_value_table *table = table_for(heap->contexts, INSTR_CONTEXT_TABLES, key, limit);
  int cell = find_key(table, key ^ INSTR_VALUE_SALT);
  if (cell != NO_CELL)
    count_add(&table->cells[cell].hits, 1);
  else if (!table->cells[limit].hits)
    value_table_add(table, key, 1);
  else
    return false;
  *context = instr_heap_number(key);
  return true;
}

void add_to_figure(struct instr_heap *heap, uint64_t key, uint64_t count) {
  if (count)
    value_table_add(figure_table(heap, key), key, count);
}

/* A peak's hits are its bytes, so that a full table keeps the high ones. */
void raise_peak(struct instr_heap *heap, uint32_t context, enum instr_figure figure, uint64_t old,
                uint64_t peak) {
  uint64_t key = instr_figure_key(context, figure, peak);
  uint64_t old_key = instr_figure_key(context, figure, old);
  if (key == old_key)
    return;
  add_to_figure(heap, key, instr_amount_of(key));
  struct instr_value_table *table = figure_table(heap, old_key);
  int cell = find_key(table, old_key ^ INSTR_VALUE_SALT);
  if (cell != NO_CELL && table->cells[cell].hits >= instr_amount_of(old_key))
    count_add(&table->cells[cell].hits, -instr_amount_of(old_key));
}
