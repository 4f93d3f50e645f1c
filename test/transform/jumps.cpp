// Each handler of an interpreter gets its own dispatch. The copied machine code stays right when an
// exception unwinds through it.
// UNSUPPORTED: clang-19, clang-20
// RUN: %check_transform jumps %t %s -mllvm -verify-machineinstrs -mllvm -verify-cfiinstrs
// REMARK: remark: jumps: {{[0-9]+}} jumps that were taken
// CHECK-LABEL: {{^}}_ZL3runILb0EEvR7MachinePKh:
// CHECK-COUNT-6: jmpq *
// CHECK: .cfi_endproc
// Debug information changes no instruction.
// RUN: %clangxx -O2 -g0 %use=%t.fb %s -o %t.bare
// RUN: %clangxx -O2 -g %use=%t.fb %s -o %t.debug
// RUN: llvm-objcopy -O binary -j .text %t.bare %t.bare.text
// RUN: llvm-objcopy -O binary -j .text %t.debug %t.debug.text
// RUN: test -s %t.bare.text && cmp %t.bare.text %t.debug.text
#include <cstdio>

struct Machine {
  unsigned registers[8];
  unsigned trap;
  unsigned long steps;
};

__attribute__((noinline)) static unsigned hook(Machine &machine) {
  if (machine.registers[0] % 5 == 0)
    throw machine.registers[1];
  return machine.trap = machine.registers[0] & 1;
}

#define STEP(n, work)                                                                              \
  case n:                                                                                          \
    (work);                                                                                        \
    if (trap)                                                                                      \
      trap = hook(machine);                                                                        \
    break;

template <bool WithAsm>
__attribute__((noinline)) static void run(Machine &machine, const unsigned char *code) {
  unsigned *r = machine.registers;
  for (unsigned trap = machine.trap;; machine.steps++)
    switch (*code++) {
      STEP(1, r[0] += r[1])
      STEP(2, r[1] ^= r[2] >> 3)
      STEP(3, r[2] = r[2] * 5 + 1)
      STEP(4, r[r[2] & 7]++)
      STEP(5, r[3] = r[0] < r[1] ? r[4] : r[5])
      STEP(6, r[0] = r[3] - r[0])
      STEP(7, trap = machine.trap = r[2] % 64 == 0)
    case 9:
      // Its label is also where it falls through to, and cannot be copied.
      if (WithAsm)
        asm goto("testl $1, %0; jz %l1" : : "r"(r[0]) : "cc" : next);
    next:
      break;
    default:
      return;
    }
}

int main(int count, char **) {
  Machine machine{};
  unsigned char code[40] = {};
  unsigned state = count;
  unsigned thrown = 0;
  for (int round = 0; round < 5000; round++) {
    for (int i = 0; i < 39; i++)
      code[i] = 1 + ((state = state * 1664525 + 1013904223) >> 16) % (count > 1 ? 8 : 7);
    code[round % 39] = 9;
    try {
      (round % 2 ? run<true> : run<false>)(machine, code);
    } catch (unsigned value) {
      thrown += value + 1;
      machine.registers[0]++;
    }
  }
  printf("%u %u %lu\n", machine.registers[0], thrown, machine.steps);
  return thrown == 0;
}
