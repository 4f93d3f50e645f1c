/* A bytecode interpreter with an accumulator, running loops of random arithmetic. */
#include "kernel.h"

enum { LOAD, STORE, ADD, SUB, MUL, XOR, OR, ROTATE, ADD_SMALL, NEGATE, SWAP, LOOP, REGISTERS = 16 };

typedef struct {
  uint8_t op, operand;
} instruction;

static uint64_t interpret(const instruction *code, uint64_t *registers, int trips) {
  uint64_t value = 1, old;
  for (const instruction *next = code;;) {
    instruction now = *next++;
    switch (now.op) {
    case LOAD:
      value = registers[now.operand];
      break;
    case STORE:
      registers[now.operand] = value;
      break;
    case ADD:
      value += registers[now.operand];
      break;
    case SUB:
      value -= registers[now.operand];
      break;
    case MUL:
      value *= registers[now.operand] | 1;
      break;
    case XOR:
      value ^= registers[now.operand];
      break;
    case OR:
      value |= now.operand;
      break;
    case ROTATE:
      value = value << 7 | value >> 57;
      break;
    case ADD_SMALL:
      value += now.operand;
      break;
    case NEGATE:
      value = -value;
      break;
    case SWAP:
      old = registers[now.operand];
      registers[now.operand] = value;
      value = old;
      break;
    case LOOP:
      if (--trips == 0)
        return value;
      next = code;
      break;
    default:
      require(false, "bad instruction");
    }
  }
}

static uint64_t kernel(int passes, int shape) {
  static instruction code[128];
  uint64_t registers[REGISTERS] = {0}, sum = 0;
  for (int script = 0; script < passes * 100; script++) {
    uint32_t length = 20 + below(shape ? 100 : 60);
    for (uint32_t i = 0; i < length; i++)
      code[i] = (instruction){below(LOOP), below(REGISTERS)};
    code[length].op = LOOP;
    sum = sum * 3 + interpret(code, registers, 2000);
  }
  return sum;
}
