#include "heap/figures.h"

#include "storage/value_tables.h"

static struct instr_value_table *figure_table(struct instr_heap *heap, uint64_t key) {
  return &heap->figures[instr_heap_number(key) / 2 % INSTR_FIGURE_TABLES];
}

/* A context is never evicted, as figures and longer contexts refer to it. Instead, the deeper one
 * is, the fewer cells it may take. A program with many contexts thus gets shorter ones. */
bool extend_context(struct instr_heap *heap, uint32_t *context, unsigned depth, uint32_t site) {
  uint64_t key = instr_context_key(*context, site);
  uint32_t number = instr_heap_number(key);
  struct instr_value_table *table = &heap->contexts[number / 2 % INSTR_CONTEXT_TABLES];
  int cell = find_key(table, key ^ INSTR_VALUE_SALT);
  if (cell != NO_CELL)
    count_add(&table->cells[cell].hits, 1);
  else if (!table->cells[INSTR_TABLE_SIZE - 1 - depth].hits)
    value_table_add(table, key, 1);
  else
    return false;
  *context = number;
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
