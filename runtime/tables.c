/* The tables of values and of call targets, after the inline test of the hinted cell has failed.
 *
 * An empty cell is taken by one instruction, and an entry never moves: that
 * would take two stores. So a table that has not overflowed is exact whenever a signal handler, a
 * reader or a kill comes. An eviction's stores at worst drop the hits of the entry that leaves. */
#include "tables.h"

#include "constants.h"
#include "sys.h"
#include "targets.h"

#include <stdatomic.h>

enum { NO_CELL = -1 };

/* A table's words are aligned, though i386 does not demand that of their type. */
typedef uint64_t aligned_word __attribute__((aligned(8)));

/* Vector loads would be slower: they stall on the count that was just stored. */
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

/* The least hits + inherited, times the table's size, plus the cell that has it. */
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

/* Empties the cell that `rank` names, and leaves it that weight to inherit. */
static inline int evict(struct instr_value_table *table, uint64_t rank) {
  int cell = (int)(rank % INSTR_TABLE_SIZE);
  table->inherited[cell] = rank / INSTR_TABLE_SIZE;
  table->cells[cell].hits = 0;
  keep_order();
  return cell;
}

/* `marks` is the word that is 0 while a cell is free, and `stride` the distance in words to the
 * next cell's. */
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

/* A cell from an earlier run, or from before the salt changed, has the name but not the key. */
static int cell_for_name(struct instr_target_table *table, uint64_t name_id) {
  int cell = find_name(table, name_id);
  return cell == NO_CELL ? admit_name(table, name_id) : cell;
}

__attribute__((noinline)) static int admit_target(struct instr_target_table *table, void *target,
                                                  struct image *image, uint64_t key) {
  /* Before registration nothing can be named. The key is then the address, to be named later. */
  if (!image)
    return admit_value(&table->values, key);
  int cell = cell_for_name(table, target_name_id(image, target, key));
  table->values.cells[cell].key = key;
  return cell;
}

EXPORT void __instr_find_target(struct instr_target_table *table, void *target, uint8_t *hint,
                                struct instr_image *image) {
  uint64_t key = (uintptr_t)target ^ image->target_salt;
  int cell = find_key(&table->values, key);
  count_hit(&table->values, cell == NO_CELL ? admit_target(table, target, image->state, key) : cell,
            hint);
}

void target_table_merge(struct instr_target_table *to, const struct instr_target_table *from) {
  for (unsigned i = 0; i < INSTR_TABLE_SIZE; i++)
    if (from->values.cells[i].hits && from->name_ids[i])
      merge_cell(&to->values, cell_for_name(to, from->name_ids[i]), &from->values, i);
}
