// A value that may be a secret reaches neither the feedback file nor the optimised program.
// DEFINE: %{secrets} = 0x6b1d93f27a40c5e9 0x35c8e1a9d04f7b63 0x400c90fdaa22168c
// DEFINE: %{absent} = %python %S/Inputs/lacks_words.py
// DEFINE: %{values} = jq -c '.functions[] | select(.name == "mix" or .name == "fold") | \
// DEFINE:   [.name, (.values[]?, .samples[]? | [.kind, (.values | map(.value) | sort)])]'

// RUN: for flags in -O0 -O2 '-O2 -fplugin-arg-instr-probes=calls'; do \
// RUN:   rm -rf %t.fb && %clang $flags %create=%t.fb %s -o %t %runtime && %t %{secrets} && \
// RUN:   %{absent} %t.fb/*.instr %{secrets} && \
// RUN:   %instr dump --json %t.fb | %{values} | FileCheck %s || exit 1; done
// CHECK-DAG: ["fold",["divisor",[-9,1000003,4294967296]],["divisor repeats",[0,1]]]
// CHECK-DAG: ["mix",{{.*}}["argument 2",[77777777]]
// RUN: %instr dump %t.fb -f fold | FileCheck %s --check-prefix=OTHER
// OTHER: other: 5000

// With collect=values all are recorded, and still none is built into the program.
// RUN: for flags in '-O2 -fplugin-arg-instr-probes=calls' -O2; do \
// RUN:   rm -rf %t.all && %clang $flags %create=%t.all -fplugin-arg-instr-collect=values %s -o %t %runtime && \
// RUN:   %t %{secrets} && %instr dump --json %t.all > %t.json && FileCheck %s --check-prefix=ALL < %t.json || exit 1; done
// ALL-DAG: 7718488006025332201
// ALL-DAG: 3875595598812904291
// RUN: for feedback in %t.fb %t.all; do \
// RUN:   %clang -O2 %use=$feedback -Rpass=instr %s -o %t.fast 2> %t.remarks && \
// RUN:   %{absent} %t.fast %{secrets} && not grep -E '[0-9]{12}' %t.remarks || exit 1; done
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

volatile uint64_t sink;

__attribute__((noinline)) uint64_t mix(int rounds, uint64_t key) {
  uint64_t state = 1;
  while (rounds--)
    state = (state ^ key) * key;
  return state;
}

__attribute__((noinline)) uint64_t fold(uint64_t number, const int64_t *modulus) {
  return (uint64_t)((int64_t)number % *modulus);
}

__attribute__((noinline)) double scale(int rounds, double factor) {
  double sum = 0;
  while (rounds--)
    sum = sum / 2 + factor * rounds;
  return sum;
}

int main(int count, char **arguments) {
  if (count != 4)
    return 2;
  const uint64_t key = strtoull(arguments[1], NULL, 0);
  const int64_t modulus = strtoll(arguments[2], NULL, 0);
  const uint64_t bits = strtoull(arguments[3], NULL, 0);
  double factor = 0;
  memcpy(&factor, &bits, sizeof factor);

  // A small value, a power of two and two constants of the code are no secrets.
  static const int64_t prime = 1000003;
  const int64_t small = -5 - count;
  const int64_t power = INT64_C(1) << (8 * count);
  sink = mix(count, 77777777) + fold(sink, &prime) + fold(sink, &small) + fold(sink, &power);
  for (int i = 0; i < 5000; i++)
    sink = fold(mix(20 + i % 7, key), &modulus) + (scale(20 + i % 7, factor) > 1);
  return 0;
}
