/* The digits of printf's conversions. Each function writes backwards from `end`, and returns where
 * the text starts. */
#ifndef INSTR_LIBRARY_PRINT_NUMBERS_H
#define INSTR_LIBRARY_PRINT_NUMBERS_H

#include "fast_path.h"

/* No number takes more bytes, with its sign. */
enum { NUMBER_ROOM = 48 };

/* Writes at least `fewest` digits, which is below NUMBER_ROOM. */
char *print_decimal(char *end, uint64_t value, int fewest);

/* Writes the double with these `bits` without its sign, for the `conversion` e, f or g. Returns
 * null for a number that is left to the library. */
char *print_real(char *end, uint64_t bits, char conversion, int precision);

#endif
