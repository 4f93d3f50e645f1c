/* The tables of values and of call targets, after the inline test of the home cell has failed.
 *
 * An empty cell is taken by one instruction, and an entry never moves, not even to its home: that
 * would take two stores. So a table that has not overflowed is exact whenever a signal handler, a
 * reader or a kill comes. An eviction's stores at worst drop the hits of the entry that leaves. */
#include "tables.h"

#include "sys.h"
#include "targets.h"

#include <stdatomic.h>

enum { NO_CELL = -1 };

/* A table's words are aligned, though i386 does not demand that of their type. */
typedef uint64_t aligned_word __attribute__((aligned(8)));

static inline unsigned value_home(uint64_t key) {
  return instr_table_home((uint32_t)(key ^ INSTR_VALUE_SALT));
}

static inline unsigned target_home(const void *target) {
  return instr_table_home((uint32_t)(uintptr_t)target & INSTR_TARGET_HOME_MASK);
}

/* An entry that found its home taken is usually in the next cell or so. Vector loads would be
 * slower: they stall on the count that was just stored. */
static inline struct instr_cell *find_key(struct instr_value_table *table, uint64_t key,
                                          unsigned home) {
#pragma GCC unroll 16
  for (unsigned i = 1; i <= INSTR_TABLE_SIZE; i++) {
    struct instr_cell *cell = &table->cells[(home + i) % INSTR_TABLE_SIZE];
    if (cell->key == key)
      return cell;
  }
  return NULL;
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

/* Tries the home cell first, where the inline test will find it. `marks` is the word that
 * is 0 while a cell is free, and `stride` the distance in words to the next cell's. */
static int take_free_cell(const struct instr_value_table *table, uint64_t *marks, size_t stride,
                          unsigned home, uint64_t mark) {
  for (unsigned i = 0; i < INSTR_TABLE_SIZE; i++) {
    size_t cell = (home + i) % INSTR_TABLE_SIZE;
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
    int cell = take_free_cell(table, (uint64_t *)table, 2, value_home(key), key);
    if (cell != NO_CELL)
      return cell;
    rank = lightest(table);
  }
  int cell = evict(table, rank);
  table->cells[cell].key = key;
  keep_order();
  return cell;
}

/* Out of line, so that finding a key saves no registers. */
__attribute__((noinline)) static void count_new_value(struct instr_value_table *table,
                                                      uint64_t key) {
  count_add(&table->cells[admit_value(table, key)].hits, 1);
}

EXPORT void __instr_count_value(struct instr_value_table *table, uint64_t value) {
  uint64_t key = value ^ INSTR_VALUE_SALT;
  struct instr_cell *cell = find_key(table, key, value_home(key));
  if (!cell)
    count_new_value(table, key);
  else
    count_add(&cell->hits, 1);
}

void value_table_add(struct instr_value_table *table, uint64_t value, uint64_t count) {
  uint64_t key = value ^ INSTR_VALUE_SALT;
  struct instr_cell *cell = find_key(table, key, value_home(key));
  count_add(cell ? &cell->hits : &table->cells[admit_value(table, key)].hits, count);
}

static void merge_cell(struct instr_value_table *to, int cell, const struct instr_value_table *from,
                       unsigned source) {
  count_add(&to->cells[cell].hits, from->cells[source].hits);
  count_add(&to->inherited[cell], from->inherited[source]);
}

void value_table_merge(struct instr_value_table *to, const struct instr_value_table *from) {
  for (unsigned i = 0; i < INSTR_TABLE_SIZE; i++) {
    if (!from->cells[i].hits)
      continue;
    uint64_t key = from->cells[i].key;
    const struct instr_cell *cell = find_key(to, key, value_home(key));
    merge_cell(to, cell ? (int)(cell - to->cells) : admit_value(to, key), from, i);
  }
}

/* ---- Call targets ---- */

static int find_name(const struct instr_target_table *table, uint64_t name_id) {
#pragma GCC unroll 16
  for (int i = 0; i < INSTR_TABLE_SIZE; i++)
    if (table->name_ids[i] == name_id)
      return i;
  return NO_CELL;
}

static int admit_name(struct instr_target_table *table, uint64_t name_id, unsigned home) {
  uint64_t rank = lightest(&table->values);
  if (rank < INSTR_TABLE_SIZE) {
    int cell = take_free_cell(&table->values, table->name_ids, 1, home, name_id);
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
static int cell_for_name(struct instr_target_table *table, uint64_t name_id, unsigned home) {
  int cell = find_name(table, name_id);
  return cell == NO_CELL ? admit_name(table, name_id, home) : cell;
}

__attribute__((noinline)) static void count_new_target(struct instr_target_table *table,
                                                       void *target, struct image *image,
                                                       uint64_t key) {
  /* Before registration nothing can be named. The key is then the address, to be named later. */
  if (!image) {
    count_new_value(&table->values, key);
    return;
  }
  int cell = cell_for_name(table, target_name_id(image, target, key), target_home(target));
  table->values.cells[cell].key = key;
  count_add(&table->values.cells[cell].hits, 1);
}

EXPORT void __instr_count_target(struct instr_target_table *table, void *target,
                                 struct instr_image *image) {
  uint64_t key = (uintptr_t)target ^ image->target_salt;
  struct instr_cell *cell = find_key(&table->values, key, target_home(target));
  if (!cell)
    count_new_target(table, target, image->state, key);
  else
    count_add(&cell->hits, 1);
}

void target_table_merge(struct instr_target_table *to, const struct instr_target_table *from) {
  for (unsigned i = 0; i < INSTR_TABLE_SIZE; i++)
    if (from->values.cells[i].hits && from->name_ids[i])
      merge_cell(&to->values, cell_for_name(to, from->name_ids[i], i), &from->values, i);
}
