// A shortcut for a library call must give the library's own value, errno and flags.
// Fires on x86-64 hardened: strings divisors library
// Fires on x86-64 i386 x87: sizes
#include "../../support/program.h"

#include <errno.h>
#include <fenv.h>
#include <math.h>
#include <stdlib.h>

enum { ROUNDS = 30000, LONGEST = 24 };

APART static int compare_texts(const char *a, const char *b) {
  return strcmp(a, b);
}
APART static int compare_starts(const char *a, const char *b, size_t n) {
  return strncmp(a, b, n);
}
APART static int compare_bytes(const void *a, const void *b, size_t n) {
  return memcmp(a, b, n);
}
// A comparison gets a shortcut only where nothing but the sign of its result is used.
APART static int count_orders(const char *a, const char *b, size_t n) {
  return (strcmp(a, b) < 0) + 2 * (strncmp(a + 1, b + 1, n) > 0) +
         4 * (memcmp(a + 1, b + 1, n) < 0);
}
APART static void copy(void *to, const void *from, size_t size) {
  memcpy(to, from, size);
}
APART static void move(void *to, const void *from, size_t size) {
  memmove(to, from, size);
}
APART static void fill(void *to, int byte, size_t size) {
  memset(to, byte, size);
}
APART static double wrap(double a, double b) {
  return fmod(a, b);
}
APART static float wrap_single(float a, float b) {
  return fmodf(a, b);
}

// It is no larger than it must be, so that a sanitizer sees any access past its end.
static char *new_text(size_t length, int unusual) {
  char *text = malloc(length + 1);
  for (size_t i = 0; i < length; i++)
    text[i] = (char)(unusual ? 1 + 127 * below(3) : 1 + below(255));
  text[length] = 0;
  return text;
}

static void try_texts(int unusual, uint64_t results[]) {
  const size_t size = unusual ? below(LONGEST) : 8;
  char *a = new_text(size, unusual);
  char *b = new_text(size, unusual);
  results[0] = results[0] * 31 + compare_texts(a, b);
  // With a size of 0, these point past the end and must not be read.
  results[1] = results[1] * 31 + compare_starts(a + 1, b + 1, size);
  results[2] = results[2] * 31 + compare_bytes(a + 1, b + 1, size);
  note(count_orders(a, b, size));
  copy(a, b + 1, size);
  move(a + 1, a, size);
  fill(b, (int)below(512), size);
  note_bytes(a, size + 1);
  note_bytes(b, size + 1);
  free(a);
  free(b);
}

static void try_remainders(int unusual) {
  static const double awkward[] = {0,      -0.0,   1,      -1,     7,      -7,     0.5,      2.25,
                                   0x1p24, 0x1p31, 0x1p32, 0x1p53, 0x1p63, 0x1p64, INFINITY, NAN};
  const volatile double a = unusual ? awkward[below(16)] : below(60000);
  const volatile double b = unusual ? awkward[below(16)] : 1 + below(90);
  errno = 0;
  feclearexcept(FE_ALL_EXCEPT);
  const double result = wrap(a, b);
  const float single = wrap_single((float)a, (float)b);
  note(fetestexcept(FE_ALL_EXCEPT));
  note(errno);
  note_bytes(&result, sizeof result);
  note_bytes(&single, sizeof single);
}

int main(int count, char **arguments) {
  uint64_t results[3] = {0};
  (void)arguments;
  for (int round = 0; round < ROUNDS; round++)
    try_texts(count > 1, results);
  report("memcpy, memmove and memset");
  printf("strcmp %llx\nstrncmp %llx\nmemcmp %llx\n", (unsigned long long)results[0],
         (unsigned long long)results[1], (unsigned long long)results[2]);
  for (int round = 0; round < ROUNDS; round++)
    try_remainders(count > 1);
  report("fmod");
  return 0;
}
