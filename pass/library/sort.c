/* qsort. The plugin makes a copy of sort() for each call, with its comparator inlined.
 *
 * glibc sorts by merging halves, from the top down. This makes the same comparisons of the same
 * addresses in the same order, so the result is the same even if the comparator is inconsistent. */
#include "glibc_release.h"

typedef int comparator(const void *, const void *);

/* glibc leaves larger elements in place while it sorts pointers to them. */
enum { LARGEST_MOVED = 32 };
/* It also turns to another algorithm if it would need more than a quarter of the machine's memory,
 * which no machine is small enough for below the second of these sizes. */
enum { STACK_ROOM = 1024, LITTLE_MEMORY = 1 << 20, PAGE = 4096, SHARE_OF_MEMORY = 4 };
enum { MOST_HALVINGS = 64 };

void *malloc(size_t size);
void free(void *block);
long get_phys_pages(void);

typedef struct {
  size_t size; /* Of what is moved: an element, or a pointer to one. */
  bool is_indirect;
  comparator *compare;
  char *scratch;
} sorting;

INLINE const void *element_at(const sorting *how, const char *place) {
  return how->is_indirect ? *(const void *const *)place : place;
}

INLINE void merge_halves(const sorting *how, char *first, size_t count) {
  const size_t size = how->size;
  char *const middle = first + count / 2 * size;
  char *const end = first + count * size;
  char *left = first;
  char *right = middle;
  char *to = how->scratch;
  do {
    const size_t takes_right = how->compare(element_at(how, left), element_at(how, right)) > 0;
    __builtin_memcpy(to, __builtin_unpredictable(takes_right) ? right : left, size);
    to += size;
    right += takes_right * size;
    left += (1 - takes_right) * size;
  } while (left < middle && right < end);
  /* What remains of the right half is in its place already, and the rest of the left goes last. */
  for (char *from = middle; from > left; from -= size)
    __builtin_memcpy(from + (right - middle) - size, from - size, size);
  for (char *from = how->scratch; from < to; from += size, first += size)
    __builtin_memcpy(first, from, size);
}

/* `counts` has the length of each range that is being sorted, each a half of the one before. A bit
 * of `right_halves` is set for each that is a right half. */
INLINE void merge_sort(const sorting *how, char *first, size_t count) {
  size_t counts[MOST_HALVINGS];
  size_t depth = 0;
  uint64_t right_halves = 0;
  do {
    for (; count > 1; count /= 2, right_halves <<= 1)
      counts[depth++] = count;
    first += how->size;
    for (; right_halves & 1; right_halves >>= 1) {
      count = counts[--depth];
      merge_halves(how, first - count * how->size, count);
    }
    if (depth)
      count = counts[depth - 1] - counts[depth - 1] / 2;
    right_halves |= 1;
  } while (depth);
}

/* Moves each element to the place of its pointer, one cycle of the permutation at a time. */
INLINE void put_in_order(char *base, size_t count, size_t size, char **order, char *spare) {
  for (size_t i = 0; i < count; i++) {
    char *const start = base + i * size;
    if (order[i] == start)
      continue;
    __builtin_memcpy(spare, start, size);
    size_t hole = i;
    for (char *from = order[hole]; from != start; from = order[hole]) {
      order[hole] = __builtin_memcpy(base + hole * size, from, size);
      hole = (size_t)(from - base) / size;
    }
    order[hole] = __builtin_memcpy(base + hole * size, spare, size);
  }
}

static OUT_OF_LINE void *allocate_scratch(size_t size) {
  int *const error = thread_local_address(ERRNO);
  const int before = *error;
  const bool fits =
      size < LITTLE_MEMORY || size / PAGE < (size_t)get_phys_pages() / SHARE_OF_MEMORY;
  void *scratch = fits ? malloc(size) : NULL;
  *error = before;
  return scratch;
}

/* Returns false, having changed nothing, if there is no memory. */
OUT_OF_LINE bool sort(char *base, size_t count, size_t size, comparator *compare) {
  const bool is_indirect = size > LARGEST_MOVED;
  const size_t needed = is_indirect ? 2 * count * sizeof(char *) + size : count * size;
  _Alignas(16) char on_stack[STACK_ROOM];
  char *const scratch = needed < STACK_ROOM ? on_stack : allocate_scratch(needed);
  if (!scratch)
    return false;
  char **const order = (char **)scratch + (is_indirect ? count : 0);
  for (size_t i = 0; is_indirect && i < count; i++)
    order[i] = base + i * size;
  const sorting how = {is_indirect ? sizeof(char *) : size, is_indirect, compare, scratch};
  merge_sort(&how, is_indirect ? (char *)order : base, count);
  if (is_indirect)
    put_in_order(base, count, size, order, (char *)(order + count));
  if (scratch != on_stack)
    free(scratch);
  return true;
}

void fast_qsort(char *base, size_t count, size_t size, comparator *compare) {
  require_known_glibc();
  require(count < 2 || sort(base, count, size, compare));
}
