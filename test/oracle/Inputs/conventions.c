// Hot functions that would be cloned, for AVX2 or for an argument's value, keep to their own
// calling conventions and to those of their callees.
//
// Fires on x86-64 hardened: avx2
// Fires on x86-64 i386 x87 hardened: arguments
#include "../../support/program.h"

#include <setjmp.h>
#include <stdarg.h>

enum { SIZE = 512, ROUNDS = 400 };
unsigned sums[SIZE];
unsigned factors[SIZE];

#define ROWS(key, after)                                                                           \
  for (unsigned row = 0; row < 2 + seed % 2; row++) {                                              \
    for (int i = 0; i < SIZE; i++)                                                                 \
      sums[i] = sums[i] * factors[i] * (key) + (factors[i] > 77 ? factors[i] : 77) + seed;         \
    (after);                                                                                       \
  }

// It clears the vector registers' upper halves, as the AVX routines of a C library do.
APART __attribute__((target("avx"))) static void use_avx(void) {
  __asm__ volatile("vzeroupper" ::: "memory");
}

#ifdef __x86_64__
#define SAVES_ALL __attribute__((preserve_all))
#define SAVES_MOST __attribute__((preserve_most))
#define FOREIGN __attribute__((ms_abi))
#else
#define SAVES_ALL __attribute__((stdcall))
#define SAVES_MOST __attribute__((regparm(3)))
#define FOREIGN __attribute__((fastcall))
#endif
#define CALLEE(name, convention)                                                                   \
  APART convention void name(void) {                                                               \
    if (__builtin_cpu_supports("avx"))                                                             \
      use_avx();                                                                                   \
    __asm__ volatile("" ::: "memory");                                                             \
  }
CALLEE(saves_all, SAVES_ALL)
CALLEE(foreign, FOREIGN)
CALLEE(ordinary, )
SAVES_ALL void (*volatile saves_all_pointer)(void) = saves_all;

APART void calls_ordinary(unsigned seed, unsigned key){ROWS(key, ordinary())} APART
    void calls_saves_all(unsigned seed, unsigned key){ROWS(key, saves_all())} APART
    void calls_pointer(unsigned seed, unsigned key){ROWS(key, saves_all_pointer())} APART
    void calls_foreign(unsigned seed, unsigned key){ROWS(key, foreign())} APART SAVES_MOST
    void is_saving(unsigned seed, unsigned key){ROWS(key, 0)} APART FOREIGN
    void is_foreign(unsigned seed, unsigned key) {
  ROWS(key, 0)
}

typedef struct {
  unsigned words[9];
} large;

APART large returns_large(unsigned seed, unsigned key, int a, int b, int c, int d, double e) {
  ROWS(key, 0)
  return (large){{sums[a], sums[b], sums[c], sums[d], (unsigned)e}};
}

APART unsigned takes_large(large value, unsigned seed, unsigned key) {
  ROWS(key, value.words[row]++)
  return value.words[1];
}

APART unsigned takes_any(unsigned seed, unsigned key, ...) {
  va_list more;
  va_start(more, key);
  ROWS(key, 0)
  const unsigned result = (unsigned)va_arg(more, double);
  va_end(more);
  return result;
}

static jmp_buf landing;
APART static void leave(void) {
  longjmp(landing, 1);
}

APART void returns_twice(unsigned seed, unsigned key) {
  ROWS(key, 0)
  if (!setjmp(landing))
    leave();
}

// Whether it was called from the same place as the last time.
APART int same_caller(unsigned seed, unsigned key) {
  static void *last;
  const int same = last == __builtin_return_address(0);
  last = __builtin_return_address(0);
  ROWS(key, 0)
  return same;
}

int main(int count, char **arguments) {
  (void)arguments;
  for (int i = 0; i < SIZE; i++)
    factors[i] = 2 * i + 1;
  for (unsigned round = 0; round < ROUNDS; round++) {
    const unsigned key = count > 1 ? 1 + 2 * below(3) : 3;
    calls_ordinary(round, key);
    calls_saves_all(round, key);
    calls_pointer(round, key);
    calls_foreign(round, key);
    is_saving(round, key);
    is_foreign(round, key);
    const large value = returns_large(round, key, 1, 2, 3, (int)round, round * 1.5);
    note(takes_large(value, round, key) + takes_any(round, key, round * 2.5));
    note_bytes(&value, sizeof value);
    returns_twice(round, key);
    note(same_caller(round, key));
    note(same_caller(round + 1, key));
  }
  note_bytes(sums, sizeof sums);
  report("sums");
  return 0;
}
