/* The sampled blocks that have not yet been freed, and the bytes that they stand for. These are in
 * private memory, which all threads share without a lock. */
#ifndef INSTR_RUNTIME_HEAP_LIVE_BLOCKS_H
#define INSTR_RUNTIME_HEAP_LIVE_BLOCKS_H

#include "core/image.h"

/* The bytes that are live in one context, or in one image. */
struct live_bytes {
  _Atomic uint32_t owner;
  _Atomic uintptr_t now;
  _Atomic uintptr_t peak;
};

/* Returns the one that belongs to a hash, or NULL if there is no room. */
struct live_bytes *live_bytes_of(uint64_t hash);

struct live_block {
  struct image *image;
  uint64_t period;  /* The image's, when the block was allocated. */
  uintptr_t offset; /* From the start of a shard to the heap module's words. */
  intptr_t bias;    /* Of the thread that allocated it. */
  uint64_t birth;   /* That thread's number of allocations. */
  uint32_t tenancy; /* Of its shard, without which `birth` means nothing. */
  uint32_t context;
  uint32_t weight; /* The number of blocks that it stands for. */
  uintptr_t size;
};

/* Returns false if there is no room. */
bool live_blocks_add(const void *address, const struct live_block *block);

/* Returns false if the address is not that of a sampled block. */
bool live_blocks_remove(const void *address, struct live_block *block);

#endif
