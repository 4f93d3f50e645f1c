/* Instrumented code tests one cell inline, and calls these functions if that holds another key.
 *
 * An empty cell is taken with one instruction, and an entry never moves, since that would take two
 * stores. So a table that has not overflowed is exact at every moment at which a signal handler can
 * run, the file can be read or the process can be killed. An interrupted eviction at worst loses
 * the hits of the entry that was leaving. */
#include "storage/value_tables.h"

#include "os/sys.h"
#include "storage/constants.h"

#include <stdatomic.h>

/* A table's words are aligned, though i386 does not demand that of their type. */
typedef uint64_t aligned_word __attribute__((aligned(8)));

/* Finds the cell with the least hits + inherited. Returns that sum times the table's size, plus the
 * cell's index, so that one comparison carries both. */
static inline uint64_t lightest(const struct instr_value_table *table) {
  uint64_t least = UINT64_MAX;
#pragma GCC unroll 16
  for (unsigned i = 0; i < INSTR_TABLE_SIZE; i++) {
    uint64_t rank = (table->cells[i].hits + table->inherited[i]) * INSTR_TABLE_SIZE + i;
    least = rank < least ? rank : least;
  }
  return least;
}

static inline void keep_order(void) {
  atomic_signal_fence(memory_order_seq_cst);
}

/* Empties the cell that `lightest` found. Its next entry inherits its weight. */
static inline int evict(struct instr_value_table *table, uint64_t rank) {
  int cell = (int)(rank % INSTR_TABLE_SIZE);
  table->inherited[cell] = rank / INSTR_TABLE_SIZE;
  table->cells[cell].hits = 0;
  keep_order();
  return cell;
}

/* Takes a free cell by storing `mark` in its marking word, which is 0 while the cell is free.
 * `marks` is the first cell's, and the others follow `stride` words apart. */
static int take_free_cell(const struct instr_value_table *table, uint64_t *marks, size_t stride,
                          uint64_t mark) {
  for (size_t cell = 0; cell < INSTR_TABLE_SIZE; cell++) {
    aligned_word *word = (aligned_word *)&marks[cell * stride];
    if (!*word && !table->cells[cell].hits && __sync_bool_compare_and_swap(word, 0, mark))
      return (int)cell;
  }
  return NO_CELL;
}

/* ---- Values ---- */

static inline int admit_value(struct instr_value_table *table, uint64_t key) {
  uint64_t rank = lightest(table);
  if (__builtin_expect(rank < INSTR_TABLE_SIZE, 0)) {
    int cell = take_free_cell(table, (uint64_t *)table, 2, key);
    if (cell != NO_CELL)
      return cell;
    rank = lightest(table);
  }
  int cell = evict(table, rank);
  table->cells[cell].key = key;
  keep_order();
  return cell;
}

static inline int cell_for_value(struct instr_value_table *table, uint64_t key) {
  int cell = find_key(table, key);
  return cell == NO_CELL ? admit_value(table, key) : cell;
}

static inline void count_value(struct instr_value_table *table, uint64_t value, uint8_t *hint) {
  count_hit(table, cell_for_value(table, value ^ INSTR_VALUE_SALT), hint);
}

/* A value that may be a secret counts in its site's total alone. Even its hint stays as it is,
 * since the hint's position would reveal six bits of it. */
EXPORT void __instr_find_value(struct instr_value_table *table, uint64_t value, uint8_t *hint) {
  if (is_public_integer(value))
    count_value(table, value, hint);
}

EXPORT void __instr_find_any_value(struct instr_value_table *table, uint64_t value, uint8_t *hint) {
  count_value(table, value, hint);
}

int value_table_admit(struct instr_value_table *table, uint64_t key) {
  return admit_value(table, key);
}

void value_table_add(struct instr_value_table *table, uint64_t value, uint64_t count) {
  count_add(&table->cells[cell_for_value(table, value ^ INSTR_VALUE_SALT)].hits, count);
}

static void merge_cell(struct instr_value_table *to, int cell, const struct instr_value_table *from,
                       unsigned source) {
  count_add(&to->cells[cell].hits, from->cells[source].hits);
  count_add(&to->inherited[cell], from->inherited[source]);
}

void value_table_merge(struct instr_value_table *to, const struct instr_value_table *from) {
  for (unsigned i = 0; i < INSTR_TABLE_SIZE; i++)
    if (from->cells[i].hits)
      merge_cell(to, cell_for_value(to, from->cells[i].key), from, i);
}

/* ---- Call targets ---- */

static int find_name(const struct instr_target_table *table, uint64_t name_id) {
#pragma GCC unroll 16
  for (int i = 0; i < INSTR_TABLE_SIZE; i++)
    if (table->name_ids[i] == name_id)
      return i;
  return NO_CELL;
}

static int admit_name(struct instr_target_table *table, uint64_t name_id) {
  uint64_t rank = lightest(&table->values);
  if (rank < INSTR_TABLE_SIZE) {
    int cell = take_free_cell(&table->values, table->name_ids, 1, name_id);
    if (cell != NO_CELL)
      return cell;
    rank = lightest(&table->values);
  }
  /* The old target must stop matching before the cell takes the new name. */
  table->values.cells[rank % INSTR_TABLE_SIZE].key = 0;
  keep_order();
  int cell = evict(&table->values, rank);
  table->name_ids[cell] = name_id;
  keep_order();
  return cell;
}

/* A cell from an earlier run, or from before the salt changed, has the right name id but a stale
 * key. */
int target_table_cell(struct instr_target_table *table, uint64_t name_id) {
  int cell = find_name(table, name_id);
  return cell == NO_CELL ? admit_name(table, name_id) : cell;
}

void target_table_merge(struct instr_target_table *to, const struct instr_target_table *from) {
  for (unsigned i = 0; i < INSTR_TABLE_SIZE; i++)
    if (from->values.cells[i].hits && from->name_ids[i])
      merge_cell(&to->values, target_table_cell(to, from->name_ids[i]), &from->values, i);
}
