/* An interpreter for the part of classic BPF that seccomp accepts. */
#include "os/seccomp.h"

#include <stddef.h>
#include <stdint.h>

typedef uint32_t data_word __attribute__((may_alias));

static bool is_same_code(const struct sock_filter *a, const struct sock_filter *b,
                         unsigned length) {
  for (unsigned i = 0; i < length; i++)
    if (a[i].code != b[i].code || a[i].jt != b[i].jt || a[i].jf != b[i].jf || a[i].k != b[i].k)
      return false;
  return true;
}

unsigned seccomp_add(struct seccomp_filters *all, const struct sock_filter *code, unsigned length) {
  /* Each of many threads may install the same filter. It is recorded once and never withdrawn. */
  for (unsigned i = 0; i < all->count; i++) {
    const struct seccomp_filter *known = &all->filters[i];
    if (known->active && known->length == length &&
        is_same_code(all->instructions + known->first, code, length))
      return SECCOMP_FILTERS;
  }
  unsigned number = all->count < SECCOMP_FILTERS ? all->count : SECCOMP_FILTERS - 1;
  if (number == SECCOMP_FILTERS - 1 || length > SECCOMP_INSTRUCTIONS - all->instruction_count)
    length = 0;
  struct seccomp_filter *filter = &all->filters[number];
  filter->first = all->instruction_count;
  filter->length = length;
  for (unsigned i = 0; i < length; i++)
    all->instructions[all->instruction_count++] = code[i];
  filter->active = true;
  all->count = number + 1;
  return number;
}

void seccomp_withdraw(struct seccomp_filters *all, unsigned number) {
  if (number < SECCOMP_FILTERS)
    all->filters[number].active = false;
}

bool seccomp_is_active(const struct seccomp_filters *all) {
  for (unsigned i = 0; i < all->count; i++)
    if (all->filters[i].active)
      return true;
  return false;
}

static uint32_t load(struct sock_filter step, const struct seccomp_data *call,
                     const uint32_t *memory) {
  switch (BPF_MODE(step.code)) {
  case BPF_ABS:
    return step.k < sizeof *call ? ((const data_word *)call)[step.k / sizeof(data_word)] : 0;
  case BPF_LEN:
    return sizeof *call;
  case BPF_MEM:
    return memory[step.k % BPF_MEMWORDS];
  default:
    return step.k;
  }
}

static uint32_t calculate(unsigned operation, uint32_t left, uint32_t right) {
  switch (operation) {
  case BPF_ADD:
    return left + right;
  case BPF_SUB:
    return left - right;
  case BPF_MUL:
    return left * right;
  case BPF_DIV:
    return right ? left / right : 0;
  case BPF_AND:
    return left & right;
  case BPF_OR:
    return left | right;
  case BPF_XOR:
    return left ^ right;
  case BPF_LSH:
    return left << right % 32;
  case BPF_RSH:
    return left >> right % 32;
  default:
    return -left;
  }
}

static uint32_t jump_distance(struct sock_filter step, uint32_t left, uint32_t right) {
  switch (BPF_OP(step.code)) {
  case BPF_JA:
    return step.k % BPF_MAXINSNS;
  case BPF_JEQ:
    return left == right ? step.jt : step.jf;
  case BPF_JGT:
    return left > right ? step.jt : step.jf;
  case BPF_JGE:
    return left >= right ? step.jt : step.jf;
  default:
    return left & right ? step.jt : step.jf;
  }
}

/* The code may be invalid, since it is recorded before the kernel has checked it. */
static uint32_t run(const struct sock_filter *code, unsigned length,
                    const struct seccomp_data *call) {
  uint32_t accumulator = 0;
  uint32_t index = 0;
  uint32_t memory[BPF_MEMWORDS];
  for (unsigned i = 0; i < BPF_MEMWORDS; i++)
    memory[i] = 0;
  for (unsigned next = 0; next < length;) {
    struct sock_filter step = code[next++];
    uint32_t operand = BPF_SRC(step.code) == BPF_X ? index : step.k;
    switch (BPF_CLASS(step.code)) {
    case BPF_LD:
      accumulator = load(step, call, memory);
      break;
    case BPF_LDX:
      index = load(step, call, memory);
      break;
    case BPF_ST:
      memory[step.k % BPF_MEMWORDS] = accumulator;
      break;
    case BPF_STX:
      memory[step.k % BPF_MEMWORDS] = index;
      break;
    case BPF_ALU:
      accumulator = calculate(BPF_OP(step.code), accumulator, operand);
      break;
    case BPF_JMP:
      next += jump_distance(step, accumulator, operand);
      break;
    case BPF_RET:
      return BPF_RVAL(step.code) == BPF_A ? accumulator : step.k;
    default:
      if (BPF_MISCOP(step.code) == BPF_TAX)
        index = accumulator;
      else
        accumulator = index;
    }
  }
  return SECCOMP_RET_KILL_PROCESS;
}

bool seccomp_code_allows(const struct sock_filter *code, unsigned length,
                         const struct seccomp_data *call) {
  uint32_t action = run(code, length, call) & SECCOMP_RET_ACTION_FULL;
  return action == SECCOMP_RET_ALLOW || action == SECCOMP_RET_LOG;
}

bool seccomp_allows(const struct seccomp_filters *all, const struct seccomp_data *call) {
  for (unsigned i = 0; i < all->count; i++) {
    const struct seccomp_filter *filter = &all->filters[i];
    if (filter->active &&
        !seccomp_code_allows(all->instructions + filter->first, filter->length, call))
      return false;
  }
  return true;
}
