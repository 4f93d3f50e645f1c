/* strtol and strtod, on plain decimal digits that can neither overflow nor set errno. */
#include "decimal.h"

/* So many digits fit in a long, and one more in an unsigned long. */
enum { SAFE_DIGITS = 18 };

/* Skips spaces and a sign. */
INLINE const char *skip_sign(const char *at, bool *is_negative) {
  while (*at == ' ')
    at++;
  *is_negative = *at == '-';
  return at + (*at == '-' || *at == '+');
}

INLINE const char *add_digits(const char *at, uint64_t *value) {
  for (; is_digit(*at); at++)
    *value = *value * 10 + (*at - '0');
  return at;
}

/* strtoul gives the same bits. */
ALSO_INLINE uint64_t fast_strtol(const char *text, const char **end, int base) {
  require(base == 10);
  bool is_negative = false;
  uint64_t value = 0;
  const char *digits = skip_sign(text, &is_negative);
  const char *stop = add_digits(digits, &value);
  require(stop > digits && stop - digits <= SAFE_DIGITS);
  if (end)
    *end = stop;
  return is_negative ? -value : value;
}

int fast_atoi(const char *text) {
  return (int)fast_strtol(text, NULL, 10);
}

/* The bits of the double nearest to value * 2^exponent. The value is not 0. */
INLINE uint64_t nearest_double(uint128 value, int exponent) {
  const uint64_t high = value >> 64;
  const int zeros = high ? __builtin_clzll(high) : 64 + __builtin_clzll((uint64_t)value);
  /* glibc raises "inexact" if bits are lost. */
  if (value << zeros << (FRACTION_BITS + 1)) {
    double one = 1;
    __asm__ volatile("addsd %1, %0" : "+x"(one) : "x"(0x1p-100));
  }
  /* The leading bit, and a carry out of the rounding, add to the exponent. */
  const uint64_t significand = shift_and_round(value << zeros, 127 - FRACTION_BITS);
  return ((uint64_t)(EXPONENT_BIAS + exponent + 126 - zeros) << FRACTION_BITS) + significand;
}

/* The same for digits * 10^exponent. */
INLINE uint64_t nearest_to_decimal(uint64_t digits, int exponent) {
  if (exponent >= 0)
    return nearest_double((uint128)digits * POWERS_OF_FIVE[exponent], exponent);
  /* These shifts give the quotient 63 or 64 bits. */
  const int digits_shift = __builtin_clzll(digits) + 63;
  const int divisor_shift = __builtin_clzll(POWERS_OF_FIVE[-exponent]);
  const uint128 dividend = (uint128)digits << digits_shift;
  uint64_t quotient = (uint64_t)dividend;
  uint64_t remainder = dividend >> 64;
  __asm__("divq %2"
          : "+a"(quotient), "+d"(remainder)
          : "r"(POWERS_OF_FIVE[-exponent] << divisor_shift)
          : "cc");
  return nearest_double(quotient | (remainder != 0), exponent - digits_shift + divisor_shift);
}

typedef struct {
  uint64_t bits;
  const char *end; /* Null if the text is left to the library. */
} parsed_real;

/* The words that strtod knows are "inf" and "nan". */
INLINE bool starts_other_word(char c) {
  const char lower = (char)(c | 0x20);
  return lower >= 'a' && lower <= 'z' && lower != 'i' && lower != 'n';
}

static OUT_OF_LINE parsed_real parse_real(const char *text) {
  const parsed_real declined = {0, NULL};
  if (starts_other_word(*text))
    return (parsed_real){0, text};
  bool is_negative = false;
  uint64_t digits = 0;
  const char *start = skip_sign(text, &is_negative);
  const char *at = add_digits(start, &digits);
  int64_t count = at - start;
  int64_t exponent = 0;
  if (*at == '.') {
    const char *fraction = at + 1;
    at = add_digits(fraction, &digits);
    exponent = fraction - at;
    count -= exponent;
  }
  if (!count || count > SAFE_DIGITS + 1 || (*at | 0x20) == 'x' || !has_usual_conventions())
    return declined;
  if ((*at | 0x20) == 'e') {
    const char *first = at + 1 + (at[1] == '-' || at[1] == '+');
    uint64_t power = 0;
    const char *stop = add_digits(first, &power);
    if (stop == first || stop - first > SAFE_DIGITS)
      return declined;
    exponent += at[1] == '-' ? -(int64_t)power : (int64_t)power;
    at = stop;
  }
  if (exponent < -MAX_POWER_OF_FIVE || exponent > MAX_POWER_OF_FIVE)
    return declined;
  const uint64_t size = digits ? nearest_to_decimal(digits, (int)exponent) : 0;
  return (parsed_real){(uint64_t)is_negative << 63 | size, at};
}

ALSO_INLINE double fast_strtod(const char *text, const char **end) {
  const parsed_real parsed = parse_real(text);
  require(parsed.end);
  if (end)
    *end = parsed.end;
  return (double_bits){.bits = parsed.bits}.real;
}

double fast_atof(const char *text) {
  return fast_strtod(text, NULL);
}
