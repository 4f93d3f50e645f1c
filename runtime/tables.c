/* The tables of values and of call targets, after the inline test of the home cell has failed.
 *
 * An entry never moves, and an empty cell is taken by one instruction. So a table that has not
 * overflowed is exact whenever a signal handler or a kill comes. An eviction takes several stores,
 * in an order that at worst drops hits. */
#include "tables.h"

#include "sys.h"
#include "targets.h"

#include <stdatomic.h>

enum { NO_CELL = -1 };

#ifdef __SSE2__
#include <emmintrin.h>

static __m128i match_four(const struct instr_cell *cells, __m128i wanted) {
  const __m128i *cell = (const __m128i *)cells;
  __m128i first = _mm_unpacklo_epi32(_mm_loadu_si128(cell), _mm_loadu_si128(cell + 1));
  __m128i second = _mm_unpacklo_epi32(_mm_loadu_si128(cell + 2), _mm_loadu_si128(cell + 3));
  return _mm_cmpeq_epi32(_mm_unpacklo_epi64(first, second), wanted);
}

/* A bit for each cell whose key has the same low half. A loop would mispredict its exit. */
static inline unsigned candidates(const struct instr_value_table *table, uint64_t key) {
  _Static_assert(INSTR_TABLE_SIZE == 16, "one byte of a vector per cell");
  __m128i wanted = _mm_set1_epi32((int)key);
  const struct instr_cell *cells = table->cells;
  __m128i low = _mm_packs_epi32(match_four(cells, wanted), match_four(cells + 4, wanted));
  __m128i high = _mm_packs_epi32(match_four(cells + 8, wanted), match_four(cells + 12, wanted));
  return (unsigned)_mm_movemask_epi8(_mm_packs_epi16(low, high));
}
#else
static inline unsigned candidates(const struct instr_value_table *table, uint64_t key) {
  unsigned bits = 0;
  for (unsigned i = 0; i < INSTR_TABLE_SIZE; i++)
    bits |= (unsigned)((uint32_t)table->cells[i].key == (uint32_t)key) << i;
  return bits;
}
#endif

static inline int find_key(const struct instr_value_table *table, uint64_t key) {
  for (unsigned bits = candidates(table, key); bits; bits &= bits - 1)
    if (table->cells[__builtin_ctz(bits)].key == key)
      return __builtin_ctz(bits);
  return NO_CELL;
}

/* The least hits + inherited, times the table's size, plus the cell that has it. */
static inline uint64_t lightest(const struct instr_value_table *table) {
  /* Two chains of comparisons run side by side. */
  uint64_t least[2] = {UINT64_MAX, UINT64_MAX};
#pragma GCC unroll 16
  for (unsigned i = 0; i < INSTR_TABLE_SIZE; i++) {
    uint64_t rank = (table->cells[i].hits + table->inherited[i]) * INSTR_TABLE_SIZE + i;
    least[i % 2] = rank < least[i % 2] ? rank : least[i % 2];
  }
  return least[0] < least[1] ? least[0] : least[1];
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
    uint64_t *word = &marks[cell * stride];
    if (!*word && !table->cells[cell].hits && __sync_bool_compare_and_swap(word, 0, mark))
      return (int)cell;
  }
  return NO_CELL;
}

/* ---- Values ---- */

static inline int admit_value(struct instr_value_table *table, uint64_t key) {
  uint64_t rank = lightest(table);
  if (__builtin_expect(rank < INSTR_TABLE_SIZE, 0)) {
    unsigned home = instr_table_home((uint32_t)(key ^ INSTR_VALUE_SALT));
    int cell = take_free_cell(table, (uint64_t *)table, 2, home, key);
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
  int cell = find_key(table, key);
  if (cell == NO_CELL)
    count_new_value(table, key);
  else
    count_add(&table->cells[cell].hits, 1);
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
    int cell = find_key(to, from->cells[i].key);
    merge_cell(to, cell == NO_CELL ? admit_value(to, from->cells[i].key) : cell, from, i);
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
  unsigned home = instr_table_home((uint32_t)(uintptr_t)target & INSTR_TARGET_HOME_MASK);
  int cell = cell_for_name(table, target_name_id(image, target, key), home);
  table->values.cells[cell].key = key;
  count_add(&table->values.cells[cell].hits, 1);
}

EXPORT void __instr_count_target(struct instr_target_table *table, void *target,
                                 struct instr_image *image) {
  uint64_t key = (uintptr_t)target ^ image->target_salt;
  int cell = find_key(&table->values, key);
  if (cell == NO_CELL)
    count_new_target(table, target, image->state, key);
  else
    count_add(&table->values.cells[cell].hits, 1);
}

void target_table_merge(struct instr_target_table *to, const struct instr_target_table *from) {
  for (unsigned i = 0; i < INSTR_TABLE_SIZE; i++)
    if (from->values.cells[i].hits && from->name_ids[i])
      merge_cell(&to->values, cell_for_name(to, from->name_ids[i], i), &from->values, i);
}
