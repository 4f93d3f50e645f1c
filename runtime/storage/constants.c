/* A hash set with linear probing, which only grows. Threads read it without a lock while another
 * loads a library. A constant that finds no room is counted as "other", which is safe. */
#include "storage/constants.h"

#include "os/sys.h"

enum { SET_BITS = 16, SET_SIZE = 1 << SET_BITS, MAX_PROBES = 16 };

/* Zero marks a free slot. It is a small value, so it is never added or looked up. */
static _Alignas(8) volatile uint64_t slots[SET_SIZE];

static size_t slot_for(uint64_t value, unsigned probe) {
  return ((value * UINT64_C(0x9e3779b97f4a7c15) >> (64 - SET_BITS)) + probe) % SET_SIZE;
}

bool is_program_constant(uint64_t value) {
  for (unsigned probe = 0; probe < MAX_PROBES; probe++) {
    uint64_t found = slots[slot_for(value, probe)];
    if (found == value || !found)
      return found != 0;
  }
  return false;
}

static void add_constant(uint64_t value) {
  for (unsigned probe = 0; probe < MAX_PROBES; probe++) {
    uint64_t found = __sync_val_compare_and_swap(&slots[slot_for(value, probe)], 0, value);
    if (found == value || !found)
      return;
  }
}

EXPORT void __instr_add_constants(const uint64_t *constants, uint32_t count) {
  for (uint32_t i = 0; i < count; i++)
    add_constant(constants[i]);
}
