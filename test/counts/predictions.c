// The predictor model tells a pattern from noise, though both go each way half the time. The noise
// repeats after a power of two, which the bursts of samples must not keep step with.
// RUN: %clang -O2 %create=%t.fb -fplugin-arg-instr-collect=predictions %s -o %t %runtime && %t
// RUN: %instr dump --json %t.fb \
// RUN:   | jq -c '[.functions[].predictions[] | .misses / .samples * 4 | round]' | FileCheck %s
// CHECK: [0,2]
enum { SIZE = 1 << 18 };
volatile int sink;
unsigned char noise[SIZE];

int main(void) {
  for (unsigned long long i = 0, state = 1; i < SIZE; i++) {
    state = state * 6364136223846793005 + 1442695040888963407;
    noise[i] = state >> 63;
  }
  for (int i = 0; i < 40 * SIZE; i++) {
    if (0x2d3 >> i % 12 & 1)
      sink = 1;
    if (noise[i % SIZE])
      sink = 2;
  }
  return 0;
}
