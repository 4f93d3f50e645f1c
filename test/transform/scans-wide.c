// Searches of 16-bit and 32-bit elements stop where the plain loop does, at each alignment and
// length, and read no page that the plain loop would not.
// RUN: %check_transform scans %t %s
// REMARK: remark: scans: looks at 16 bytes
// CHECK-COUNT-15: pmovmskb
// CHECK-COUNT-15: movmskps
// RUN: %t.plain all > %t.expected
// RUN: %t.fast all | diff %t.expected -
// RUN: valgrind -q --error-exitcode=1 %t.fast all heap > /dev/null
#include "../support/program.h"

#include <stdlib.h>
#include <sys/mman.h>

enum { PAGE = 4096, LONGEST = 70, SMALLEST = 1000, SPREAD = 1000 };
typedef long search(const void *array, long size, int key);

// Each holds of the usual elements and fails of 0.
#define TESTS(X, type)                                                                             \
  X(type, zero, c != 0)                                                                            \
  X(type, key, c != 0 && c != key)                                                                       \
  X(type, order, c > (key & 255))                                                                  \
  X(type, range, c >= SMALLEST && c < SMALLEST + SPREAD)                                           \
  X(type, bits, c && !(c & 0x4000))

#define FORM(type, name, ...)                                                                      \
  APART static long type##_##name(const void *array, long size, int key) {     \
    const type *const start = array;                                                               \
    const type *at = start;                                                                        \
    type c = 0;                                                                                    \
    __VA_ARGS__;                                                                                   \
    return (at - start) * 100000 + c;                                                              \
  }
#define FORMS(type, name, test)                                                                    \
  FORM(type, name##_open, while (c = *at, test) at++)                                              \
  FORM(type, name##_end, while (at < start + size && (c = *at, test)) at++)                        \
  FORM(type, name##_equal, while (at != start + size && (c = *at, test)) at++)                     \
  FORM(type, name##_index, int i = 0; while (i < (int)size && (c = at[i], test)) i++; at += i)
#define ALL_TYPES(X) TESTS(X, int16_t) TESTS(X, uint16_t) TESTS(X, int32_t) TESTS(X, uint32_t)
ALL_TYPES(FORMS)

#define ROWS(type, name, test)                                                                     \
  {sizeof(type), type##_##name##_open, {type##_##name##_end, type##_##name##_equal, type##_##name##_index}},
static const struct {
  long width;
  search *unbounded;
  search *bounded[3];
} rows[] = {ALL_TYPES(ROWS)};

// The array ends at a page that cannot be read, or starts just after one. An odd address is
// undefined in C, but works on x86.
static char *place(char *page, long bytes) {
  return below(2) ? page + PAGE - bytes - below(4) / 3 : page + below(17);
}

static void put(char *array, long width, long index, int value) {
  memcpy(array + index * width, &value, width);
}

int main(int count, char **arguments) {
  static const int stops[] = {0, 7, -7, 200, 0x4000 + SMALLEST, 0x10000, SMALLEST + SPREAD};
  static const int keys[] = {7, -7, 0x10000 - 7, 0x10007};
  char *page = (char *)mmap(0, 3 * PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) + PAGE;
  mprotect(page, PAGE, PROT_READ | PROT_WRITE);
  for (int round = 0; round < (count > 2 ? 100 : 5000); round++) {
    unsigned long sum = 0;
    for (size_t row = 0; row < sizeof rows / sizeof *rows; row++) {
      const long size = count > 1 ? below(LONGEST) : 40 + below(20);
      const long width = rows[row].width;
      char *array = count > 2 ? malloc(size * width) : place(page, size * width);
      for (long i = 0; i < size; i++)
        put(array, width, i, SMALLEST + below(SPREAD));
      for (int i = size ? below(count) : 0; i > 0; i--)
        put(array, width, below(size), stops[below(sizeof stops / sizeof *stops)]);
      const int key = keys[below(4)];
      for (int form = 0; form < 3; form++)
        sum = sum * 31 + rows[row].bounded[form](array, size, key);
      if (size) {
        put(array, width, size - 1, 0);
        sum = sum * 31 + rows[row].unbounded(array, size, key);
      }
      if (count > 2)
        free(array);
    }
    printf("%lu\n", sum);
  }
  return arguments == NULL;
}
