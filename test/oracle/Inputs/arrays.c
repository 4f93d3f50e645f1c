// Code that is vectorised where its arrays do not overlap must be right at every distance between
// them, and a loop with copies for its usual lengths must be right at every length.
// Fires on x86-64 i386 hardened: overlaps
// Fires on x86-64 i386 x87 hardened: loops
#include "../../support/program.h"

#include <fenv.h>
#include <float.h>
#include <stdbool.h>

enum { SIZE = 160, MIDDLE = 64, ROUNDS = 12000 };

static uint8_t bytes[SIZE];
static int16_t shorts[SIZE];
static float reals[SIZE];
float weights[20];
int signs[SIZE];

APART static void average(uint8_t *out, const uint8_t *a, const uint8_t *b, int width) {
  for (int i = 0; i < width; i++)
    out[i] = (uint8_t)((a[i] + b[i] + 1) >> 1);
}

// The accesses begin in the middle of their arrays, and one array is read backwards.
APART static void mirror(int16_t *out, const int16_t *in) {
#pragma unroll
  for (int i = 0; i < 16; i++)
    out[(i + 8) % 16 - 4] = (int16_t)(in[3 - i] * 3 + in[i - 2]);
}

// Bytes may overlap wider values in part, and a value that is computed here is used afterwards.
APART static int widen(int16_t *out, const uint8_t *in, int stride) {
  int sum = 0;
  for (int row = 0; row < 2; row++, in += stride, out += 8) {
#pragma unroll
    for (int i = 0; i < 8; i++)
      out[i] = (int16_t)(in[i] - in[i + 1] * 5);
    sum += out[3];
  }
  return sum;
}

// Two arrays are written, and each is read again.
APART static void butterfly(int16_t *a, int16_t *b) {
#pragma unroll
  for (int i = 0; i < 8; i++) {
    a[i] = (int16_t)(a[i] + b[i]);
    b[i] = (int16_t)(a[i] - 2 * b[i]);
  }
}

// A vector of these would have lanes to spare, which must raise no flag.
APART static void ratios(float *out, const float *a, const float *b) {
#pragma unroll
  for (int i = 0; i < 7; i++)
    out[i] = a[i] / b[i];
}

// The loop counts down in a narrow type, and both its results are used.
APART static unsigned countdown(const int16_t *in, uint8_t left) {
  unsigned sum = 1;
  do
    sum = sum * 5 + (unsigned)in[left % 32];
  while (--left != 250);
  return sum + left;
}

// Once the inner loop is unrolled, the outer could be vectorised. Its comparison would then raise a
// flag for a quiet NaN.
APART static void filter(int *restrict out, const float *restrict in, int size) {
  for (int i = 0; i < size; i++) {
    float sum = 0;
    for (int tap = 0; tap < 14; tap++) {
      const float *at = in + i + 4 * tap;
      sum += (at[0] * at[1] - at[2]) * (at[3] + weights[tap]) * (at[1] - weights[tap + 1]) +
             at[0] * weights[tap + 2] - at[3] * weights[tap + 3];
    }
    out[i] = sum >= 0;
  }
}

static int near(bool unusual, int usual) {
  return unusual ? MIDDLE - 36 + (int)below(72) : usual;
}

int main(int count, char **arguments) {
  const bool unusual = count > 1;
  (void)arguments;
  for (int round = 0; round < ROUNDS; round++) {
    if (round % 8 == 0)
      for (int i = 0; i < SIZE; i++) {
        bytes[i] = (uint8_t)(shorts[i] = (int16_t)below(65536));
        reals[i] = (float)(1 << below(3));
      }
    const int a = near(unusual, 20);
    const int b = near(unusual, 110);
    average(bytes + MIDDLE, bytes + a, bytes + b, unusual ? (int)below(20) - 1 : 8 << below(2));
    mirror(shorts + MIDDLE, shorts + a);
    note(widen(shorts + MIDDLE, (const uint8_t *)shorts + MIDDLE + b + (unusual ? 0 : 40), a % 16));
    butterfly(shorts + MIDDLE, shorts + b);
    note(countdown(shorts, (uint8_t)(unusual ? below(256) : count)));
    feclearexcept(FE_ALL_EXCEPT);
    ratios(reals + MIDDLE, reals + a, reals + b);
    if (FLT_EVAL_METHOD == 0)
      note(fetestexcept(FE_ALL_EXCEPT));
    if (unusual && round % 2)
      reals[below(SIZE)] = __builtin_nanf("");
    feclearexcept(FE_ALL_EXCEPT);
    filter(signs, reals, 40 + round % 30);
    note(fetestexcept(FE_INVALID));
    note(bytes[MIDDLE + round % 16] + shorts[MIDDLE - 4 + round % 20]);
    if (unusual) {
      note_bytes(bytes, sizeof bytes);
      note_bytes(shorts, sizeof shorts);
      note_bytes(reals, FLT_EVAL_METHOD == 0 ? sizeof reals : 0);
    }
  }
  report("arrays");
  return 0;
}
