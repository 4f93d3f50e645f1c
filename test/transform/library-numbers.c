// The fast paths that print and parse numbers give the library's text, values, errno and flags, in
// every rounding mode and in a locale with a decimal comma.
// The locale lacks most categories, for which localedef exits with 1.
// RUN: mkdir %t.locales && not localedef --quiet -c -i %S/Inputs/comma.locale -f %S/Inputs/ascii.charmap %t.locales/comma
// RUN: export LOCPATH=%t.locales
// RUN: %check_transform library %t %s
// RUN: cat %t.s %S/Inputs/require-enabled.s | %clang -x assembler - -o %t.on -lm && %t.on > /dev/null
#include "../support/program.h"

#include <ctype.h>
#include <errno.h>
#include <fenv.h>
#include <locale.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>

#ifndef ROUNDS
#define ROUNDS 40000
#endif
#define ONE_OF(choices) (choices)[below(sizeof(choices) / sizeof *(choices))]

static uint64_t any_bits(void) {
  uint64_t bits = 0;
  for (int i = 0; i < 4; i++)
    bits = bits << 16 | below(65536);
  return bits;
}

static uint64_t any_integer(void) {
  const uint64_t size = any_bits() >> below(64);
  return below(4) ? size : -size;
}

// Ties, and the neighbours of powers of ten, are where rounding goes wrong.
static double any_real(void) {
  static const double special[] = {0,   -0.0,   1e-4, 1e-5,   0.1,    1,      10,        1e5,
                                   1e6, 999999, 1e15, 0x1p53, 0x1p63, 5e-324, 1.0 / 0.0, 999999.5};
  union {
    double real;
    uint64_t bits;
  } value = {ONE_OF(special)};
  const unsigned kind = below(6);
  if (kind == 0)
    value.bits += (uint64_t)below(3) - 1;
  else if (kind == 1)
    value.real = (double)(int64_t)any_integer();
  else if (kind == 2)
    value.real = (double)below(65536) / (1 << below(12));
  else if (kind == 3)
    value.real = (double)below(65536) / 1000;
  else if (kind == 4)
    value.bits = any_bits() >> 12 | (uint64_t)(930 + below(170) + 2048 * below(2)) << 52;
  return value.real;
}

static void start_call(void) {
  errno = 77;
  feclearexcept(FE_ALL_EXCEPT);
}

static void end_call(uint64_t result) {
  note(result);
  note(errno);
  note(fetestexcept(FE_ALL_EXCEPT));
}

static void make_format(char *format, const char *letters) {
  static const char *const flags[] = {"", "", "", "", "", "-", "0", "-0", "+", "#", "'", " "};
  static const char *const widths[] = {"", "", "", "", "1", "7", "24", "505", "600"};
  static const char *const precisions[] = {"",   "",   "",    ".",   ".0",  ".1",  ".2", ".3",
                                           ".6", ".9", ".14", ".16", ".17", ".18", ".30", ".50"};
  format = stpcpy(format, below(2) ? "%" : "<\xe9%%%");
  format = stpcpy(format, ONE_OF(flags));
  format = stpcpy(format, ONE_OF(widths));
  format = stpcpy(format, ONE_OF(precisions));
  stpcpy(stpcpy(format, letters), below(2) ? "" : "> %d");
}

// REMARK-DAG: library: vsnprintf
APART static int print_list(char *to, size_t room, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const int length = vsnprintf(to, room, format, arguments);
  va_end(arguments);
  return length;
}

// CHECK-DAG: callq instr.fast_snprintf
// REMARK-DAG: library: snprintf
// REMARK-DAG: library: sprintf
APART static void print(void) {
  static const char *const integers[] = {"d",  "i",   "u",  "x",  "X",   "c", "o",
                                         "ld", "lld", "zu", "jd", "llx", "hd"};
  static const char *const reals[] = {"f", "g", "g", "e", "lf", "G"};
  static const char *const texts[] = {"", "a", "a somewhat longer text than most", NULL};
  static char out[2000];
  char format[40];
  const size_t room = below(4) ? sizeof out : below(20);
  const uint64_t integer = any_integer();
  const volatile double real = any_real();
  const char *text = ONE_OF(texts);
  memset(out, '#', 32);

  make_format(format, ONE_OF(integers));
  start_call();
  end_call(snprintf(out, room, format, integer, 5));
  note_bytes(out, 32);
  make_format(format, ONE_OF(reals));
  start_call();
  end_call(sprintf(out, format, real, 5));
  note_bytes(out, strlen(out));
  make_format(format, "s");
  note(print_list(out, room, format, text, 5));
  note_bytes(out, strlen(out));
  const int width = (int)below(30) - 5;
  note(print_list(out, sizeof out, "%*.*s%.*g", width, width / 2, text, width, real));
  // The source is the destination.
  note(print_list(out, sizeof out, "%.9s-%s", out + below(3), "x"));
  note_bytes(out, strlen(out));
  note(print_list(out, sizeof out, "%*.*s%.*g", width, width / 2, text, width, real));
  note_bytes(out, strlen(out));
}

static char *add_digits(char *at, unsigned most) {
  for (unsigned count = below(most + 1); count; count--)
    *at++ = (char)(below(4) ? '0' + below(10) : '0');
  return at;
}

static void make_number(char *at) {
  static const char *const starts[] = {"", "", "", "", "", "", "-", "+", "  ", "\t", "0x", "inf", "x"};
  static const char *const ends[] = {"", "", " ", ",5", "e", "e+", ".", "x1", "e99999999999999999999"};
  at = stpcpy(at, ONE_OF(starts));
  if (!below(8)) { // This is half way between two doubles, or close to it.
    at += print_list(at, 30, "%llu", (1ULL << (53 + below(10))) + below(2048));
  } else {
    at = add_digits(at, below(2) ? 4 : 21);
    if (below(2))
      at = add_digits(stpcpy(at, "."), below(2) ? 4 : 21);
  }
  if (!below(3))
    at = add_digits(stpcpy(at, below(2) ? "e-" : "E"), 2);
  stpcpy(at, ONE_OF(ends));
}

// CHECK-DAG: callq instr.parse_real
// REMARK-DAG: library: strtod
// REMARK-DAG: library: strtol
// REMARK-DAG: library: strtoull
// REMARK-DAG: library: __errno_location
APART static void parse(void) {
  char text[100];
  char *end = NULL;
  make_number(text);
  start_call();
  const double real = strtod(text, &end);
  end_call(end - text);
  note_bytes(&real, sizeof real);
  start_call();
  end_call(strtol(text, &end, below(8) ? 10 : 0));
  note(end - text);
  start_call();
  end_call(strtoull(text, NULL, 10));
}

// The parentheses avoid the macros, which C++ does not have either.
// REMARK-DAG: library: isalnum
// REMARK-DAG: library: __ctype_b_loc
// REMARK-DAG: library: __ctype_toupper_loc
APART static void classify(int c) {
  const int classes[] = {(isalnum)(c), (isalpha)(c), (isblank)(c),  (iscntrl)(c), (isgraph)(c),
                         (islower)(c), (isprint)(c), (ispunct)(c),  (isspace)(c), (isupper)(c),
                         isdigit(c),   tolower(c),   (isxdigit)(c), toupper(c)};
  for (size_t i = 0; i < sizeof classes / sizeof *classes; i++)
    note(classes[i]);
}

// CHECK-DAG: cvtsd2si
// REMARK-DAG: library: lrint was
// REMARK-DAG: library: llrintf was
APART static void round_off(void) {
  const volatile double real = below(50) ? any_real() : NAN;
  const volatile float single = (float)real;
  start_call();
  end_call(lrint(real));
  start_call();
  end_call(llrintf(single));
}

static void try_all(const char *label, int rounds) {
  for (int round = 0; round < rounds; round++) {
    print();
    parse();
    round_off();
    classify((int)below(384) - 128);
  }
  report(label);
}

int main(int count, char **arguments) {
  (void)arguments;
  random_state = count;
  try_all("to nearest", ROUNDS);
  static const int modes[] = {FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
  for (int i = 0; i < 3; i++) {
    fesetround(modes[i]);
    try_all("directed", ROUNDS / 40);
  }
  fesetround(FE_TONEAREST);
  const locale_t comma = newlocale(LC_NUMERIC_MASK, "comma", NULL);
  if (!comma)
    return 1;
  uselocale(comma);
  try_all("comma", ROUNDS / 40);
  return 0;
}
