// A copy of qsort makes the library's comparisons in the library's order, so equal elements and
// inconsistent comparators give the same result.
// RUN: %check_transform library %t %s -g
// RUN: cat %t.s %S/Inputs/require-enabled.s | %clang -x assembler - -o %t.on && %t.on > /dev/null
// It stays on in a program that has its own allocator.
// RUN: echo 'void *__libc_malloc(unsigned long); void *malloc(unsigned long n) { return __libc_malloc(n); }' > %t.c
// RUN: cat %t.s %S/Inputs/require-enabled.s | %clang %t.c -x assembler - -o %t.on && %t.on > /dev/null
#include "../support/program.h"

#include <errno.h>
#include <setjmp.h>
#include <stdlib.h>

enum { MOST = 700, LARGEST = 40 };

static unsigned char elements[MOST * LARGEST];
static jmp_buf escape;
static long comparisons_left;

// It notes which addresses it is given, and may answer at random or not return at all.
static int by_first_byte(const void *left, const void *right) {
  const unsigned char *a = left;
  const unsigned char *b = right;
  note((uint64_t)(a - elements) << 32 | (uint64_t)(b - elements));
  if (--comparisons_left == 0)
    longjmp(escape, 1);
  return comparisons_left < 0 ? (int)below(3) - 1 : *a / 16 - *b / 16;
}

static int by_value(const void *left, const void *right) {
  const unsigned *a = left;
  const unsigned *b = right;
  return (*a > *b) - (*a < *b);
}

// REMARK-COUNT-2: library: by_subtree was called an estimated {{[0-9]+}} times, and is inlined into a copy of qsort
// REMARK-COUNT-5: library: by_first_byte was called an estimated {{[0-9]+}} times, and is inlined into a copy of qsort
#define SORTER(size) APART static void sort_##size(size_t count) { qsort(elements, count, size, by_first_byte); }
SORTER(1)
SORTER(8)
SORTER(13)
SORTER(32)
SORTER(40)
static void (*const sorters[])(size_t) = {sort_1, sort_8, sort_13, sort_32, sort_40};

// CHECK-LABEL: instr.sort.by_value:
// CHECK-NOT:   call{{.*}}{{\*|by_value}}{{%|$}}
// CHECK:       cmov
// CHECK:       .cfi_endproc
APART void sort_numbers(size_t count) {
  unsigned *numbers = malloc(count * sizeof *numbers);
  for (size_t i = 0; i < count; i++)
    numbers[i] = below(65536);
  qsort(numbers, count, sizeof *numbers, by_value);
  note_bytes(numbers, count * sizeof *numbers);
  free(numbers);
}

typedef struct tree {
  unsigned value;
  size_t count;
  struct tree *children;
} tree;

// It sorts with itself.
static int by_subtree(const void *left, const void *right) {
  const tree *a = left;
  const tree *b = right;
  if (a->count)
    qsort(a->children, a->count, sizeof(tree), by_subtree);
  return (a->value > b->value) - (a->value < b->value);
}

APART void sort_trees(void) {
  enum { ROOTS = 3000, CHILDREN = 4, TREES = ROOTS * (1 + CHILDREN) };
  static tree trees[TREES];
  for (size_t i = 0; i < TREES; i++)
    trees[i] = (tree){below(999), i < ROOTS ? CHILDREN : 0, &trees[ROOTS + i % ROOTS * CHILDREN]};
  qsort(trees, ROOTS, sizeof(tree), by_subtree);
  for (size_t i = 0; i < TREES; i++)
    note(trees[i].value);
}

int main(int count, char **arguments) {
  (void)arguments;
  random_state = count;
  for (volatile int round = 0; round < 3000; round++) {
    const size_t length = below(4) ? below(20) : below(MOST);
    for (size_t i = 0; i < length * LARGEST; i++)
      elements[i] = below(256);
    comparisons_left = below(4) ? 1000000 : below(2) ? -1 : 1 + (long)below(50);
    errno = round;
    if (!setjmp(escape))
      sorters[below(5)](length);
    note(errno);
    note_bytes(elements, length * LARGEST);
  }
  sort_numbers(count > 1 ? 300000 : 30000);
  sort_trees();
  report("sort");
  return 0;
}
