#include <fenv.h>
#include <string.h>

#define APART __attribute__((noinline))
void *_NSConcreteGlobalBlock[32];
void never_defined(void);
volatile int zero;
float items[64];

// Both labels must stay in one section, though one is cold.
APART int relative(const unsigned char *code) {
  static const int offsets[] = {0, &&rare - &&step, &&end - &&step};
  int n = 0;
step:
  n++;
  goto *(&&step + offsets[*code++]);
rare:
  zero = fetestexcept(n);
  goto *(&&step + offsets[*code++]);
end:
  return n;
}

APART float scale(float factor, int count) {
  float sum = 0;
  for (int i = 0; i < count; i++)
    sum += items[i] * factor;
  return sum;
}

APART void forced(int count) {
#pragma clang loop vectorize(enable)
  for (int i = 0; i < count; i++)
    items[i] = items[i] > 1 ? items[i] : 2;
}

int main(void) {
  const int n = zero;
  if (__builtin_constant_p(n) ? n > 3 : 0)
    never_defined();

  const int labelled = ({
    void *target = &&second;
    if (n)
      goto *target;
  first: __attribute__((unused))
  second:
    n + 2;
  });

  int (^odd)(int) = ^(int count) {
    int sum = 0;
    for (int i = 0; i < count; i++)
      if (i & 1)
        sum++;
    return sum;
  };

  const unsigned bits = 0x7fa00000;
  float signalling;
  memcpy(&signalling, &bits, sizeof bits);
  int steps = 0;
  for (int i = 0; i < 10000; i++) {
    items[0] = scale(signalling, n);
    forced(64 + n);
    steps += relative((const unsigned char *)"\0\0\2");
  }
  return fetestexcept(FE_INVALID) || labelled != 2 || odd(10) != 5 || steps != 30000;
}
