/* libgcc's unwinder takes locks, is slow, and does not give the sites. This one reads only the few
 * forms that LLVM writes for x86, and gives up on any other. The Linux Standard Base specifies
 * .eh_frame and .eh_frame_hdr, and section 6.4.2 of DWARF 5 their instructions. */
#include "heap/call_stack.h"

#include "abi/heap_abi.h"
#include "os/strings.h"

#include <dlfcn.h>

enum {
  CFA_NOP = 0x00,
  CFA_ADVANCE_LOC1 = 0x02,
  CFA_ADVANCE_LOC2 = 0x03,
  CFA_ADVANCE_LOC4 = 0x04,
  CFA_DEF_CFA = 0x0c,
  CFA_DEF_CFA_REGISTER = 0x0d,
  CFA_DEF_CFA_OFFSET = 0x0e,
  CFA_GNU_ARGS_SIZE = 0x2e,
  /* These have an operand in their low six bits. */
  CFA_ADVANCE_LOC = 0x40,
  CFA_OFFSET = 0x80,
  CFA_RESTORE = 0xc0,
  OPERAND_MASK = 0x3f
};

/* The encodings of numbers, and the first four bytes of a header that has a sorted table. */
enum { PC_RELATIVE_INT32 = 0x1b, SORTED_HEADER = 0x3b031b01 };

/* How to leave a frame at one address. The CFA is the caller's stack pointer. */
union frame_rule {
  struct {
    uint32_t site;
    uint32_t cfa_offset : 24;
    uint32_t cfa_follows_fp : 1; /* Otherwise it is relative to the stack pointer. */
    uint32_t saved_fp : 7;       /* How many words below the CFA it is; 0 if it is unchanged. */
  };
  uint64_t bits;
};

struct interpreter {
  const uint8_t *next;
  uintptr_t address;
  uint64_t cfa_register;
  uint64_t cfa_offset;
  uint64_t saved_fp;
  uint32_t site;
};

static uint32_t read_fixed(const uint8_t **next, unsigned size) {
  uint32_t number = 0;
  for (unsigned i = 0; i < size; i++)
    number |= (uint32_t)*(*next)++ << 8 * i;
  return number;
}

static uint64_t read_leb128(const uint8_t **next) {
  uint64_t number = 0;
  unsigned shift = 0;
  do {
    number |= (uint64_t)(**next & 0x7f) << shift % 64;
    shift += 7;
  } while (*(*next)++ & 0x80);
  return number;
}

static void note_offset(struct interpreter *state, unsigned column) {
  uint64_t offset = read_leb128(&state->next);
  if (column == ARCH_DWARF_FP)
    state->saved_fp = offset;
  else if (column == INSTR_SITE_REGISTER && *state->next == (CFA_RESTORE | INSTR_SITE_REGISTER))
    state->site = (uint32_t)offset;
}

/* Returns false if the instruction is unknown. */
static bool interpret_one(struct interpreter *state) {
  unsigned code = *state->next++;
  unsigned operand = code & OPERAND_MASK;
  switch (code > OPERAND_MASK ? code - operand : code) {
  case CFA_ADVANCE_LOC:
    state->address += operand;
    return true;
  case CFA_ADVANCE_LOC1:
  case CFA_ADVANCE_LOC2:
  case CFA_ADVANCE_LOC4:
    state->address += read_fixed(&state->next, 1U << (code - CFA_ADVANCE_LOC1));
    return true;
  case CFA_OFFSET:
    note_offset(state, operand);
    return true;
  case CFA_RESTORE:
    state->saved_fp = operand == ARCH_DWARF_FP ? 0 : state->saved_fp;
    return true;
  case CFA_DEF_CFA:
  case CFA_DEF_CFA_REGISTER:
  case CFA_DEF_CFA_OFFSET:
    if (code != CFA_DEF_CFA_OFFSET)
      state->cfa_register = read_leb128(&state->next);
    if (code != CFA_DEF_CFA_REGISTER)
      state->cfa_offset = read_leb128(&state->next);
    return true;
  case CFA_GNU_ARGS_SIZE:
    read_leb128(&state->next);
    return true;
  default:
    return code == CFA_NOP;
  }
}

/* Runs the instructions of the CIE or FDE `entry` that apply before `return_address`. `data` is the
 * size of its augmentation data, which they follow. */
static bool interpret(struct interpreter *state, const uint8_t *entry, const uint8_t *data,
                      uintptr_t return_address) {
  uint32_t entry_size = read_fixed(&entry, 4);
  uint64_t data_size = read_leb128(&data);
  state->next = data + data_size;
  while (state->next < entry + entry_size && state->address < return_address)
    if (!interpret_one(state))
      return false;
  return true;
}

/* Returns the size field of a CIE's augmentation data, or NULL if it is not as LLVM writes it. */
static const uint8_t *augmentation_of(const uint8_t *cie) {
  const char *letters = (const char *)cie + 9;
  if (cie[8] != 1 || !(string_equal(letters, "zR") || string_equal(letters, "zPR") ||
                       string_equal(letters, "zPLR")))
    return NULL;
  /* The two alignment factors and the return address's column take a byte each. */
  const uint8_t *data = (const uint8_t *)letters + string_length(letters) + 1 + 3;
  return data[*data] == PC_RELATIVE_INT32 ? data : NULL;
}

/* Returns the last FDE that starts before the address, or NULL. */
static const uint8_t *find_fde(uintptr_t return_address) {
  struct dl_find_object object;
  if (_dl_find_object(pointer_to(return_address), &object) != 0 || !object.dlfo_eh_frame)
    return NULL;
  const struct {
    int32_t encodings;
    int32_t frames;
    uint32_t count;
    struct {
      int32_t start;
      int32_t fde;
    } table[];
  } *header = object.dlfo_eh_frame;
  intptr_t offset = (intptr_t)(return_address - (uintptr_t)header);
  uint32_t after = 0;
  for (uint32_t end = header->encodings == SORTED_HEADER ? header->count : 0; after < end;) {
    uint32_t middle = after + (end - after) / 2;
    if (header->table[middle].start < offset)
      after = middle + 1;
    else
      end = middle;
  }
  return after ? (const uint8_t *)header + header->table[after - 1].fde : NULL;
}

static union frame_rule find_rule(uintptr_t return_address) {
  const union frame_rule none = {.bits = 0};
  const uint8_t *fde = find_fde(return_address);
  if (!fde)
    return none;
  const uint8_t *next = fde + 4;
  const uint8_t *cie = fde + 4 - read_fixed(&next, 4);
  struct interpreter state = {.address = (uintptr_t)next};
  state.address += (uintptr_t)(int32_t)read_fixed(&next, 4);
  uint32_t code_size = read_fixed(&next, 4);
  const uint8_t *cie_data = augmentation_of(cie);
  if (!cie_data || return_address - state.address > code_size ||
      !interpret(&state, cie, cie_data, return_address) ||
      !interpret(&state, fde, next, return_address))
    return none;
  union frame_rule rule = {{state.site, (uint32_t)state.cfa_offset,
                            state.cfa_register == ARCH_DWARF_FP, (uint32_t)state.saved_fp}};
  bool fits = rule.cfa_offset == state.cfa_offset && rule.saved_fp == state.saved_fp;
  return fits && (rule.cfa_follows_fp || state.cfa_register == ARCH_DWARF_SP) ? rule : none;
}

/* Threads share the cache without a lock: a torn entry fails its check. The salt changes whenever
 * an address may have a new meaning. */
static union frame_rule rule_at(const struct image *image, uintptr_t return_address) {
  enum { CACHE_BITS = 11 };
  static volatile struct {
    uint64_t check;
    uint64_t bits;
  } cache[1 << CACHE_BITS];
  uint32_t index = (uint32_t)return_address * INSTR_HASH_MULTIPLIER >> (32 - CACHE_BITS);
  uint64_t key = return_address ^ image->anchor->target_salt;
  union frame_rule rule = {.bits = cache[index].bits};
  if (cache[index].check == hash_mix(key, rule.bits))
    return rule;
  rule = find_rule(return_address);
  cache[index].bits = rule.bits;
  cache[index].check = hash_mix(key, rule.bits);
  return rule;
}

uint32_t leave_frame(const struct image *image, struct call_frame *frame) {
  if (frame->return_address <= image->begin || frame->return_address >= image->end)
    return 0;
  union frame_rule rule = rule_at(image, frame->return_address);
  if (!rule.site)
    return 0;
  frame->stack_pointer =
      (rule.cfa_follows_fp ? frame->frame_pointer : frame->stack_pointer) + rule.cfa_offset;
  const uintptr_t *cfa = pointer_to(frame->stack_pointer);
  frame->return_address = cfa[-1];
  if (rule.saved_fp)
    frame->frame_pointer = cfa[-(int)rule.saved_fp];
  return rule.site;
}
