// Each inlining choice moves LLVM's decision. With exact counts it weighs a hot call's savings
// against its size, and ignores the usual thresholds.
// RUN: instr cc --create=%t.fb -O2 %s -o %t && %t
// RUN: for value in less default more; do instr cc --use=%t.fb --choices=inlining=$value -O2 \
// RUN:   -S -emit-llvm %s -o - | awk '/call .*@stir/ { n++ } END { print n + 0 }'; done \
// RUN:   | xargs | grep -x '2 1 0'
#define TEN_TIMES(x) x x x x x x x x x x

volatile unsigned state;

void stir(void) {
  TEN_TIMES(TEN_TIMES(state += 3;))
}

int main(void) {
#pragma nounroll
  for (int i = 0; i < 20000; i++)
    stir();
#pragma nounroll
  for (int i = 0; i < 1000; i++)
    stir();
}
