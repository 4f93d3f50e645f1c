/* The hash from which the plugin makes fingerprints, checksums and shapes. */
#ifndef INSTR_ABI_HASH_ABI_H
#define INSTR_ABI_HASH_ABI_H

#include <stdint.h>

#define INSTR_HASH_START UINT64_C(0x243f6a8885a308d3)

static inline uint64_t instr_hash_step(uint64_t hash, uint64_t word) {
  hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
  return hash ^ hash >> 29;
}

#endif
