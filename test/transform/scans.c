// Every form of search stops where the plain loop does, at each alignment and length, and reads no
// page that the plain loop would not: the texts lie against pages that cannot be read.
// RUN: %check_transform scans %t %s
// REMARK: remark: scans: looks at 16 bytes
// CHECK-COUNT-42: pmovmskb
// RUN: %t.plain all > %t.expected
// RUN: %t.fast all | diff %t.expected -
// RUN: test $(grep -c 'remark: scans: looks at 16 bytes' %t.remarks) -ge 42
// Valgrind has nothing to report when the texts are whole blocks of the heap.
// RUN: valgrind -q --error-exitcode=1 %t.fast all heap > /dev/null
// A sanitizer would report the wide reads.
// RUN: %clang -O2 %use=%t.fb -fsanitize=address -Rpass=instr -c %s -o %t.o 2>&1 | not grep 'remark: scans'
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { PAGE = 4096, LONGEST = 70 };
#define APART __attribute__((noinline)) static
typedef const signed char *text;
typedef long search(text at, text other, long size, int key);

static const unsigned char special[256] = {[0] = 1, ['&'] = 3, ['<'] = 1, ['a'] = 2, [200] = 1};

// Each holds of a letter and fails of 0.
#define TESTS(X)                                                                                   \
  X(one, c != 0 && c != '\n')                                                                      \
  X(range, c >= 'a' && c <= 'z')                                                                   \
  X(sign, c > 0)                                                                                   \
  X(table, !(special[(unsigned char)c] & 1))                                                       \
  X(several, c && c != '"' && c != '\\' && c != -56)                                               \
  X(sought, c && c != key)                                                                         \
  X(unsigned_key, c && (unsigned char)c != key) \
  X(order, c > (key & 63))

#define FORM(name, ...)                                                                            \
  APART long name(text at, text other, long size, int key) {                                       \
    const text start = at;                                                                         \
    double real = 0;                                                                               \
    int c = 0;                                                                                     \
    __VA_ARGS__;                                                                                   \
    return (at - start) * 1000 + c + (long)real;                                                   \
  }
#define FORMS(name, test)                                                                          \
  FORM(name##_open, while (c = *at, test) at++)                                                    \
  FORM(name##_end, while (at < start + size && (c = *at, test)) at++)                              \
  FORM(name##_index, int i = 0; while (i < (int)size && (c = at[i], test)) i++; at += i)           \
  FORM(name##_down, while (size-- && (c = *at++, test)); at += 3 * size)                           \
  FORM(name##_last, long i = 0; do c = at[i]; while ((test) && ++i <= size - 1); at += i)          \
  FORM(name##_words, for (; at != start + size; at++) if (c = *at, !(test)) real += c / 3.0)       \
  FORM(name##_twice, unsigned n = 7; for (; c = *at, test; at++) n += 2; c += n)
TESTS(FORMS) // NOLINT(bugprone-signed-char-misuse): the sign is under test.

FORM(equal_index, long i = 0; while (i < size && at[i] == other[i]) i++; at += i)
FORM(equal_end, while (at != start + size && *at == *other) at++, other++)
FORM(equal_limit, int i = 0; for (; i < size && i < 40; i++) if (at[i] != other[i]) break; at += i)

#define NAMES(name, test)                                                                          \
  name##_open, name##_twice, name##_last, name##_end, name##_index, name##_down, name##_words,
enum { FORM_COUNT = 7, UNBOUNDED = 3 }; // The first forms read at least one byte, or up to a stop.
static search *const searches[] = {TESTS(NAMES)};
static search *const comparisons[] = {equal_index, equal_end, equal_limit};

static unsigned state = 1;
static unsigned roll(unsigned below) {
  state = state * 1664525 + 1013904223;
  return (state >> 12) % below;
}

// Two pages between two that cannot be read.
static signed char *fenced(void) {
  signed char *pages = mmap(0, 4 * PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(pages + PAGE, 2 * PAGE, PROT_READ | PROT_WRITE);
  return pages + PAGE;
}

static signed char *place(signed char *pages, long size) {
  const long places[] = {2 * PAGE - size, roll(17), PAGE - roll(LONGEST)};
  return pages + places[roll(3)];
}

int main(int count, char **arguments) {
  static const signed char stops[] = {0, '\n', '"', '&', '<', -56, -1, 'z' + 1, '\\'};
  static const int keys[] = {'"', 200, -56, '"' + 256};
  signed char *first = fenced();
  signed char *second = fenced();
  for (int round = 0; round < (count > 2 ? 500 : 20000); round++) {
    const long size = count > 1 ? roll(LONGEST) : 40 + roll(20);
    signed char *at = count > 2 ? malloc(size) : place(first, size);
    signed char *other = count > 2 ? malloc(size) : place(second, size);
    for (long i = 0; i < size; i++)
      other[i] = at[i] = 'a' + roll(26);
    for (int i = size ? roll(count + 1) : 0; i > 0; i--)
      at[roll(size)] = stops[roll(sizeof stops)];
    const int key = keys[roll(4)];
    unsigned long sum = 0;
    for (size_t i = 0; i < sizeof comparisons / sizeof *comparisons; i++)
      sum = sum * 31 + comparisons[i](at, other, size, key);
    for (int ended = 0; ended < 2; ended++) {
      for (size_t i = 0; i < sizeof searches / sizeof *searches; i++)
        if (i % FORM_COUNT >= UNBOUNDED || (ended && size))
          sum = sum * 31 + searches[i](at, other, size, key);
      if (size)
        at[size - 1] = 0;
    }
    printf("%lu\n", sum);
    if (count > 2) {
      free(at);
      free(other);
    }
  }
  return arguments == NULL;
}
