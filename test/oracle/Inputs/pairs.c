// Once a loop's length is known, its floats may be computed in pairs. The two spare lanes of the
// register must raise no flag.
// Fires on x86-64 i386 hardened: loops
#include "../../support/program.h"

#include <fenv.h>

enum { SIZE = 16, ROUNDS = 20000 };

float inputs[SIZE], divisors[SIZE], results[SIZE];
int32_t wholes[SIZE];

#define LOOP(name, assignment)                                                                     \
  APART static void name(float *restrict out, const float *restrict a, const float *restrict b,    \
                         float k, int length) {                                                    \
    (void)a, (void)b, (void)k;                                                                     \
    for (int i = 0; i < length; i++)                                                               \
      (assignment);                                                                                \
  }

// Zeros in the spare lanes would make 0/0, 1/0, or 0 times infinity.
LOOP(ratio, out[i] = a[i] / b[i])
LOOP(inverse, out[i] = 1 / b[i])
LOOP(scale, out[i] = a[i] * k)
LOOP(chain, out[i] = (a[i] * b[i] - out[i]) / -(b[i] + b[i]))
LOOP(convert, wholes[i] = (int32_t)(out[i] = 8 / (a[i] * b[i])))

int main(int count, char **arguments) {
  void (*const loops[])(float *, const float *, const float *, float, int) = {ratio, inverse, scale,
                                                                              chain, convert};
  const int lengths[] = {2, 3, 6, 2, 6};
  (void)arguments;
  for (int round = 0; round < ROUNDS; round++)
    for (int which = 0; which < 5; which++) {
      for (int i = 0; i < SIZE; i++) {
        inputs[i] = (float)(1 << below(3));
        divisors[i] = (float)(1 << below(3));
        results[i] = 1;
      }
      feclearexcept(FE_ALL_EXCEPT);
      loops[which](results, inputs, divisors, round % 2 ? __builtin_inff() : (float)round,
                   count > 1 ? (int)below(8) : lengths[which]);
      note(fetestexcept(FE_ALL_EXCEPT));
      note_bytes(results, sizeof results);
    }
  note_bytes(wholes, sizeof wholes);
  report("pairs");
  return 0;
}
