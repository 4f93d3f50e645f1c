/* What printing and parsing numbers share. Both are exact, and like glibc's use only integers. */
#ifndef INSTR_LIBRARY_DECIMAL_H
#define INSTR_LIBRARY_DECIMAL_H

#include "fast_path.h"
#include "langinfo.h"

typedef unsigned __int128 uint128;

typedef union {
  double real;
  uint64_t bits;
} double_bits;

enum { FRACTION_BITS = 52, EXPONENT_BIAS = 1023, MAX_POWER_OF_FIVE = 27 };

static const uint64_t POWERS_OF_FIVE[MAX_POWER_OF_FIVE + 1] = {1,
                                                               5,
                                                               25,
                                                               125,
                                                               625,
                                                               3125,
                                                               15625,
                                                               78125,
                                                               390625,
                                                               1953125,
                                                               9765625,
                                                               48828125,
                                                               244140625,
                                                               1220703125,
                                                               6103515625,
                                                               30517578125,
                                                               152587890625,
                                                               762939453125,
                                                               3814697265625,
                                                               19073486328125,
                                                               95367431640625,
                                                               476837158203125,
                                                               2384185791015625,
                                                               11920928955078125,
                                                               59604644775390625,
                                                               298023223876953125,
                                                               1490116119384765625,
                                                               7450580596923828125};

INLINE bool is_digit(char c) {
  return c >= '0' && c <= '9';
}

/* Whether the thread rounds to nearest, and its locale writes the decimal point as a full stop. */
INLINE bool has_usual_conventions(void) {
  enum { X87_ROUNDING = 0xc00, SSE_ROUNDING = 0x6000 };
  uint16_t x87_control = 0;
  __asm__ volatile("fnstcw %0" : "=m"(x87_control));
  const char *point = nl_langinfo(RADIXCHAR);
  return !(x87_control & X87_ROUNDING) && !(__builtin_ia32_stmxcsr() & SSE_ROUNDING) &&
         point[0] == '.' && !point[1];
}

/* value / 2^shift, to the nearest integer and a tie to the even one. `shift` is 1 to 127. */
INLINE uint128 shift_and_round(uint128 value, int shift) {
  const uint128 half = (uint128)1 << 127;
  const uint128 whole = value >> shift;
  return whole + ((value << (128 - shift) | (whole & 1)) > half);
}

#endif
