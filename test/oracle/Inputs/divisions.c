// Divisions by a variable give the same quotients and remainders at every width and sign, whatever
// divisor training saw.
// Fires on all: divisors
#include "../../support/program.h"

enum { ROUNDS = 20000 };

static const int64_t awkward[] = {
    1,     -1,      2,         -2,        3,         7,          -7,        64,        255,
    65536, 1000003, INT32_MAX, INT32_MIN, 1LL << 31, UINT32_MAX, 1LL << 32, INT64_MAX, INT64_MIN};

static int64_t any_value(void) {
  return awkward[below(sizeof awkward / sizeof *awkward)];
}

// `usual` is the divisor in training. The one quotient that overflows is left out.
#define DIVISION(name, type, lowest, usual)                                                        \
  APART static uint64_t name##_both(type a, type b) {                                              \
    return (uint64_t)(a / b) * 5 + (a % b);                                                        \
  }                                                                                                \
  APART static type name##_remainder(type a, type b) {                                             \
    return a % b;                                                                                  \
  }                                                                                                \
  static void name(int unusual) {                                                                  \
    for (int i = 0; i < ROUNDS; i++) {                                                             \
      const type a = (type)(unusual ? (uint64_t)any_value() + below(3) - 1 : below(60000));        \
      const type b = (type)(unusual && below(2) ? any_value() : (usual));                          \
      if (b != 0 && !(a == (lowest) && b == (type)(-1))) {                                         \
        note(name##_both(a, b));                                                                   \
        note(name##_remainder(a, b));                                                              \
      }                                                                                            \
    }                                                                                              \
    report(#name);                                                                                 \
  }

static volatile int seven = 7;
DIVISION(negative, int32_t, INT32_MIN, -seven)
DIVISION(minus_one, int64_t, INT64_MIN, 6 - seven)
DIVISION(powers, int32_t, INT32_MIN, 1 << i % 9)
DIVISION(wide_powers, uint64_t, 0, 1ULL << i % 4 * 21)
DIVISION(large, uint32_t, 0, 142858U * seven)
DIVISION(wide_large, int64_t, INT64_MIN, 14285714285873LL * seven)

int main(int count, char **arguments) {
  (void)arguments;
  negative(count > 1);
  minus_one(count > 1);
  powers(count > 1);
  wide_powers(count > 1);
  large(count > 1);
  wide_large(count > 1);
  return 0;
}
