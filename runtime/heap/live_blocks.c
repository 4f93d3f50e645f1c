/* Only the thread that has a block adds or removes it, so only the claim of a slot is contended. */
#include "heap/live_blocks.h"

#include "abi/heap_abi.h"

/* An item is in one of WAYS slots that its hash leads to. For a block, the first half of those are
 * in a small part of the table, so that most programs touch few pages. */
enum { NEAR_BITS = 11, FAR_BITS = 15, BYTES_SLOTS = 1 << 11, WAYS = 16 };
enum { BLOCK_SLOTS = (1 << NEAR_BITS) + (1 << FAR_BITS) };

EXPORT _Atomic uint8_t __instr_heap_filter[INSTR_FILTER_SIZE];

/* An address is stored negated, or a leak checker would take it for a pointer to the block. */
static _Atomic uintptr_t addresses[BLOCK_SLOTS + WAYS];
static struct live_block blocks[BLOCK_SLOTS + WAYS];

struct live_bytes *live_bytes_of(uint64_t hash) {
  static struct live_bytes slots[BYTES_SLOTS + WAYS];
  uint32_t owner = instr_heap_number(hash);
  struct live_bytes *slot = &slots[owner / 2 % BYTES_SLOTS];
  for (unsigned i = 0; i < WAYS; i++, slot++) {
    uint32_t found = slot->owner;
    if ((!found && atomic_compare_exchange_strong(&slot->owner, &found, owner)) || found == owner)
      return slot;
  }
  return NULL;
}

static _Atomic uint8_t *filter_of(const void *address) {
  return &__instr_heap_filter[((uintptr_t)address >> INSTR_FILTER_SHIFT) % INSTR_FILTER_SIZE];
}

/* Returns the nth slot that a block may take. */
static size_t slot_of(const void *address, unsigned nth) {
  uint32_t hash = (uint32_t)((uintptr_t)address >> INSTR_FILTER_SHIFT) * INSTR_HASH_MULTIPLIER;
  return nth < WAYS / 2 ? (hash >> (32 - NEAR_BITS)) + nth
                        : (1 << NEAR_BITS) + (hash >> (32 - FAR_BITS)) + nth;
}

bool live_blocks_add(const void *address, const struct live_block *block) {
  for (unsigned i = 0; i < WAYS; i++) {
    size_t slot = slot_of(address, i);
    uintptr_t none = 0;
    if (!addresses[slot] &&
        atomic_compare_exchange_strong(&addresses[slot], &none, -(uintptr_t)address)) {
      blocks[slot] = *block;
      ++*filter_of(address);
      return true;
    }
  }
  return false;
}

bool live_blocks_remove(const void *address, struct live_block *block) {
  for (unsigned i = 0; i < WAYS && address && *filter_of(address); i++) {
    size_t slot = slot_of(address, i);
    if (addresses[slot] == -(uintptr_t)address) {
      *block = blocks[slot];
      --*filter_of(address);
      atomic_store_explicit(&addresses[slot], 0, memory_order_release);
      return true;
    }
  }
  return false;
}
