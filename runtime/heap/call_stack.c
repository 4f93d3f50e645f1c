/* libgcc's unwinder takes locks, is slow, and does not give the sites. This one reads only the few
 * forms that LLVM writes, and gives up on any other. The Linux Standard Base specifies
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
  CFA_OFFSET_EXTENDED = 0x05,
  CFA_RESTORE_EXTENDED = 0x06,
  CFA_SAME_VALUE = 0x08,
  CFA_REMEMBER_STATE = 0x0a,
  CFA_RESTORE_STATE = 0x0b,
  CFA_DEF_CFA = 0x0c,
  CFA_DEF_CFA_REGISTER = 0x0d,
  CFA_DEF_CFA_OFFSET = 0x0e,
  CFA_AARCH64_NEGATE_RA_STATE = 0x2d,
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
    /* The distances are in words. */
    uint32_t cfa_offset : 21;
    uint32_t cfa_follows_fp : 1; /* Otherwise it is relative to the stack pointer. */
    uint32_t saved_fp : 5;       /* How far below the CFA it is; 0 if it is unchanged. */
    uint32_t saved_return : 5;   /* The same for the return address. */
  };
  uint64_t bits;
};

/* A row of DWARF's table. The distances are in bytes. */
struct row {
  uint64_t cfa_register;
  uint64_t cfa_offset;
  uint64_t saved_fp;
  uint64_t saved_return;
};

struct interpreter {
  const uint8_t *next;
  uintptr_t address;
  unsigned code_factor;
  unsigned data_factor; /* Negated. */
  unsigned return_column;
  struct row row;
  struct row remembered;
  bool has_remembered;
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

static void note_place(struct interpreter *state, uint64_t column, uint64_t offset) {
  if (column == ARCH_DWARF_FP)
    state->row.saved_fp = offset * state->data_factor;
  else if (column == state->return_column)
    state->row.saved_return = offset * state->data_factor;
}

static void note_offset(struct interpreter *state, uint64_t column) {
  uint64_t offset = read_leb128(&state->next);
  if (column == INSTR_SITE_REGISTER && *state->next == (CFA_RESTORE | INSTR_SITE_REGISTER))
    state->site = (uint32_t)offset;
  else
    note_place(state, column, offset);
}

/* LLVM remembers one row at a time. */
static bool change_memory(struct interpreter *state, bool remembers) {
  if (state->has_remembered == remembers)
    return false;
  state->has_remembered = remembers;
  if (remembers)
    state->remembered = state->row;
  else
    state->row = state->remembered;
  return true;
}

/* Returns false if the instruction is unknown. */
static bool interpret_one(struct interpreter *state) {
  unsigned code = *state->next++;
  unsigned operand = code & OPERAND_MASK;
  switch (code > OPERAND_MASK ? code - operand : code) {
  case CFA_ADVANCE_LOC:
    state->address += (uintptr_t)operand * state->code_factor;
    return true;
  case CFA_ADVANCE_LOC1:
  case CFA_ADVANCE_LOC2:
  case CFA_ADVANCE_LOC4:
    state->address +=
        (uintptr_t)read_fixed(&state->next, 1U << (code - CFA_ADVANCE_LOC1)) * state->code_factor;
    return true;
  case CFA_OFFSET:
  case CFA_OFFSET_EXTENDED:
    note_offset(state, code > OPERAND_MASK ? operand : read_leb128(&state->next));
    return true;
  case CFA_RESTORE:
  case CFA_RESTORE_EXTENDED:
  case CFA_SAME_VALUE:
    note_place(state, code > OPERAND_MASK ? operand : read_leb128(&state->next), 0);
    return true;
  case CFA_REMEMBER_STATE:
  case CFA_RESTORE_STATE:
    return change_memory(state, code == CFA_REMEMBER_STATE);
  case CFA_DEF_CFA:
  case CFA_DEF_CFA_REGISTER:
  case CFA_DEF_CFA_OFFSET:
    if (code != CFA_DEF_CFA_OFFSET)
      state->row.cfa_register = read_leb128(&state->next);
    if (code != CFA_DEF_CFA_REGISTER)
      state->row.cfa_offset = read_leb128(&state->next);
    return true;
  case CFA_GNU_ARGS_SIZE:
    read_leb128(&state->next);
    return true;
  default:
    return code == CFA_NOP || code == CFA_AARCH64_NEGATE_RA_STATE;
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

/* Reads the start of a CIE. Returns the size field of its augmentation data, or NULL if it is not
 * as LLVM writes it. */
static const uint8_t *read_cie(struct interpreter *state, const uint8_t *cie) {
  const char *letters = (const char *)cie + 9;
  if (cie[8] != 1 || !(string_equal(letters, "zR") || string_equal(letters, "zPR") ||
                       string_equal(letters, "zPLR")))
    return NULL;
  /* The two alignment factors and the return address's column take a byte each. */
  const uint8_t *data = (const uint8_t *)letters + string_length(letters) + 1;
  state->code_factor = *data++;
  state->data_factor = 0x80 - *data++;
  state->return_column = *data++;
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
  struct interpreter state;
  bytes_clear(&state, sizeof state);
  state.address = (uintptr_t)next;
  state.address += (uintptr_t)(int32_t)read_fixed(&next, 4);
  uint32_t code_size = read_fixed(&next, 4);
  const uint8_t *cie_data = read_cie(&state, cie);
  if (!cie_data || return_address - state.address > code_size ||
      !interpret(&state, cie, cie_data, return_address) ||
      !interpret(&state, fde, next, return_address))
    return none;
  const struct row *row = &state.row;
  const uint64_t word = sizeof(uintptr_t);
  union frame_rule rule = {{state.site, (uint32_t)(row->cfa_offset / word),
                            row->cfa_register == ARCH_DWARF_FP, (uint32_t)(row->saved_fp / word),
                            (uint32_t)(row->saved_return / word)}};
  bool fits = rule.cfa_offset * word == row->cfa_offset && rule.saved_fp * word == row->saved_fp &&
              rule.saved_return * word == row->saved_return && rule.saved_return;
  return fits && (rule.cfa_follows_fp || row->cfa_register == ARCH_DWARF_SP) ? rule : none;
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
  frame->stack_pointer = (rule.cfa_follows_fp ? frame->frame_pointer : frame->stack_pointer) +
                         rule.cfa_offset * sizeof(uintptr_t);
  const uintptr_t *cfa = pointer_to(frame->stack_pointer);
  frame->return_address = arch_plain_address(cfa[-(int)rule.saved_return]);
  if (rule.saved_fp)
    frame->frame_pointer = cfa[-(int)rule.saved_fp];
  return rule.site;
}
