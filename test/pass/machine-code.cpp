// An interpreter that throws stays right when its machine code is copied, unwinding included.
// UNSUPPORTED: clang-19, clang-20
// RUN: %clangxx -O2 %create=%t.fb %s -o %t %runtime && %t
// RUN: %clangxx -O2 %use=%t.fb -Rpass=instr -mllvm -verify-machineinstrs -mllvm -verify-cfiinstrs \
// RUN:   %s -o %t.fast 2>&1 | FileCheck %s
// CHECK-DAG: remark: registers: {{[0-9]+}} values need no register
// CHECK-DAG: remark: jumps: {{[0-9]+}} jumps that were taken
// CHECK-DAG: remark: alignment: {{[0-9]+}} places
// RUN: %clangxx -O2 %s -o %t.plain
// RUN: diff <(%t.plain other) <(%t.fast other)
// Debug information changes no instruction.
// RUN: %clangxx -O2 -g %use=%t.fb %s -o %t.debug
// RUN: cmp <(llvm-objcopy -O binary -j .text %t.fast -) <(llvm-objcopy -O binary -j .text %t.debug -)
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
      // Its label is also where it falls through to.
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
      run(machine, code);
    } catch (unsigned value) {
      thrown += value + 1;
      machine.registers[0]++;
    }
  }
  printf("%u %u %lu\n", machine.registers[0], thrown, machine.steps);
  return thrown == 0;
}
