#include "print_numbers.h"

#include "decimal.h"

/* With one digit more, a number still fits in 63 bits. */
enum { MOST_SIGNIFICANT_DIGITS = 17 };

static const uint64_t TOO_LARGE = UINT64_MAX;

char *print_decimal(char *end, uint64_t value, int fewest) {
  for (; value || fewest > 0; value /= 10, fewest--)
    *--end = (char)('0' + value % 10);
  return end;
}

/* significand * 2^exponent */
typedef struct {
  uint64_t significand;
  int exponent;
} binary;

INLINE uint64_t power_of_ten(int power) {
  return POWERS_OF_FIVE[power] << power;
}

/* The integer nearest to value * 10^places, or else TOO_LARGE. */
static uint64_t scale(binary value, int places) {
  const int shift = -value.exponent - places;
  if (places < 0 || places > MAX_POWER_OF_FIVE || shift < -11 || shift > 127)
    return TOO_LARGE;
  const uint128 product = (uint128)value.significand * POWERS_OF_FIVE[places];
  const uint128 scaled = shift > 0 ? shift_and_round(product, shift) : product << -shift;
  return scaled >> 63 ? TOO_LARGE : (uint64_t)scaled;
}

INLINE bool is_whole(binary value) {
  return !value.significand || value.exponent + __builtin_ctzll(value.significand) >= 0;
}

/* Writes digits / 10^places. */
static char *print_fixed(char *end, uint64_t digits, int places, bool drops_zeros) {
  for (; drops_zeros && places && digits % 10 == 0; places--)
    digits /= 10;
  if (places) {
    for (; places; places--, digits /= 10)
      *--end = (char)('0' + digits % 10);
    *--end = '.';
  }
  return print_decimal(end, digits, 1);
}

/* Writes `count` significant digits, as %g does or else as %e. */
static char *print_significant(char *end, binary value, int count, bool is_general) {
  if (count > MOST_SIGNIFICANT_DIGITS || !value.significand)
    return NULL;
  /* The fraction is log10(2). The result is the power of the first digit, or one too little. */
  int power = (value.exponent + FRACTION_BITS) * 78913 >> 18;
  uint64_t digits = scale(value, count - 1 - power);
  if (digits != TOO_LARGE && digits >= power_of_ten(count))
    digits = scale(value, count - 1 - ++power);
  if (digits == TOO_LARGE)
    return NULL;
  if (is_general && power >= -4)
    return print_fixed(end, digits, count - 1 - power, true);
  end = print_decimal(end, __builtin_abs(power), 2);
  *--end = power < 0 ? '-' : '+';
  *--end = 'e';
  return print_fixed(end, digits, count - 1, is_general);
}

char *print_real(char *end, uint64_t bits, char conversion, int precision) {
  /* Infinities, NaNs and subnormal numbers come out too large or too small for scale(). */
  const uint64_t leading = (uint64_t)1 << FRACTION_BITS;
  const int exponent = (int)(bits << 1 >> (FRACTION_BITS + 1)) - EXPONENT_BIAS - FRACTION_BITS;
  const binary value = bits << 1 ? (binary){bits % leading + leading, exponent} : (binary){0, 0};
  if (conversion == 'g' && is_whole(value)) {
    const uint64_t whole = scale(value, 0);
    if (whole != TOO_LARGE && (precision > 18 || whole < power_of_ten(precision)))
      return print_decimal(end, whole, 1);
  }
  if (!has_usual_conventions())
    return NULL;
  if (conversion == 'g')
    return print_significant(end, value, precision ? precision : 1, true);
  if (conversion == 'e')
    return print_significant(end, value, precision + 1, false);
  const uint64_t digits = scale(value, precision);
  return digits == TOO_LARGE ? NULL : print_fixed(end, digits, precision, false);
}
