/* Which values may leave the process in which they occur.
 *
 * A divisor or an argument can be a key or a password. So unless collect=values was given, a value
 * is recorded only if it cannot be a secret: it is small, a power of two, or a constant of the
 * program's own code. The optimiser applies the same rule to the values that it reads, so that
 * older feedback cannot put a secret in a binary. */
#ifndef INSTR_ABI_PUBLIC_VALUES_H
#define INSTR_ABI_PUBLIC_VALUES_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define INSTR_SMALL_VALUES (UINT64_C(1) << 16)

/* Returns whether an integer's magnitude is small or a power of two. Such a value is called
 * plain. */
static inline bool instr_is_plain_integer(uint64_t value) {
  uint64_t magnitude = value >> 63 ? -value : value;
  return magnitude < INSTR_SMALL_VALUES || !(magnitude & (magnitude - 1));
}

/* Returns whether the bits of a double are those of a power of two, zero or a small whole
 * number. */
static inline bool instr_is_plain_real(uint64_t bits) {
  uint64_t exponent = (bits >> 52 & 0x7ff) - 1023;
  return !(bits << 12) || (exponent < 16 && !(bits << 12 << exponent));
}

/* Each module's constructor calls this with those constants in its code that are not plain. */
void __instr_add_constants(const uint64_t *constants, uint32_t count);

struct instr_sampler;
struct instr_value_table;

/* These are __instr_find_value and __instr_sample_value for code built with collect=values. */
void __instr_find_any_value(struct instr_value_table *table, uint64_t value, uint8_t *hint);
void __instr_sample_any_value(struct instr_sampler *sampler, uint64_t value,
                              struct instr_value_table *table);

/* This is __instr_sample_value for the bits of a double. */
void __instr_sample_real(struct instr_sampler *sampler, uint64_t bits,
                         struct instr_value_table *table);

/* Samples a value that may not be recorded. It records 1 in its place if the value equals the
 * previous such sample, and 0 otherwise. */
void __instr_sample_repeat(struct instr_sampler *sampler, uint64_t value,
                           struct instr_value_table *table);

#ifdef __cplusplus
}
#endif
#endif
