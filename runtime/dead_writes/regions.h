/* A table that leads from an address to the cells of its region, as abi/trace_abi.h describes.
 * Each analysis has one. */
#ifndef INSTR_RUNTIME_DEAD_WRITES_REGIONS_H
#define INSTR_RUNTIME_DEAD_WRITES_REGIONS_H

#include "abi/trace_abi.h"

#include <stddef.h>

enum {
  ADDRESS_BITS = sizeof(void *) == 8 ? 47 : 32,
  REGION_BITS = sizeof(void *) == 8 ? INSTR_REGION_BITS_64 : INSTR_REGION_BITS_32,
  REGIONS = 1 << (ADDRESS_BITS - REGION_BITS),
  REGION = 1 << REGION_BITS,
  GRANULE = 1 << INSTR_GRANULE_BITS
};

typedef uint64_t two_cells __attribute__((aligned(4), may_alias));
typedef uint32_t four_cells __attribute__((vector_size(16), aligned(4), may_alias));

/* Both return NULL, with a warning, if there is no address space left. */
uint32_t **regions_start(void);
/* Maps a region of `size` bytes, whose cells start `cells_offset` bytes in. Returns its start. */
void *regions_add(uint32_t **table, uintptr_t address, size_t size, size_t cells_offset);

/* Gives back the pages of cells that lie wholly between two addresses. */
void regions_release(uint32_t **table, uintptr_t begin, uintptr_t end);

static inline uint32_t **regions_entry(uint32_t **table, uintptr_t address) {
  return &table[address >> REGION_BITS & (REGIONS - 1)];
}

static inline void *regions_find(uint32_t **table, uintptr_t address, size_t cells_offset) {
  uint32_t *cells = __atomic_load_n(regions_entry(table, address), __ATOMIC_ACQUIRE);
  return cells ? (char *)cells - cells_offset : NULL;
}

/* The stores overlap, which spares the branches of a loop over the last few cells. */
static inline void fill(uint32_t *cells, size_t count, uint32_t cell) {
  four_cells four = {cell, cell, cell, cell};
  if (count >= 4) {
    for (size_t i = 0; i + 8 < count; i += 8) {
      *(four_cells *)(cells + i) = *(four_cells *)(cells + (i + 4)) = four;
      __asm__(""); /* Keeps the loop from becoming a call of memset, which may be the program's. */
    }
    *(four_cells *)(cells + (count < 8 ? 0 : count - 8)) = *(four_cells *)(cells + count - 4) =
        four;
  } else if (count) {
    cells[0] = cells[count / 2] = cells[count - 1] = cell;
  }
}

/* The bits in which any of the cells differs from `cell`. There must be at least one. */
static inline uint32_t differences(const uint32_t *cells, size_t count, uint32_t cell) {
  if (count < 4)
    return (cells[0] ^ cell) | (cells[count / 2] ^ cell) | (cells[count - 1] ^ cell);
  four_cells wide = *(const four_cells *)(cells + count - 4) ^ cell;
  for (size_t i = 0; i + 4 < count; i += 4)
    wide |= *(const four_cells *)(cells + i) ^ cell;
  uint64_t half = ((const two_cells *)&wide)[0] | ((const two_cells *)&wide)[1];
  return (uint32_t)(half | half >> 32);
}

/* How many of `size` bytes from `address` lie before the next multiple of `step`. */
static size_t part_within(uintptr_t address, size_t size, size_t step) {
  size_t room = step - address % step;
  return size < room ? size : room;
}

#endif
