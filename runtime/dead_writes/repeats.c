/* Threads that load the same bytes update their cells at once, without a lock, so a cell may change
 * between any two readings. */
#include "dead_writes/repeats.h"

#include "dead_writes/caches.h"
#include "dead_writes/records.h"
#include "dead_writes/regions.h"
#include "dead_writes/shadow.h"
#include "os/sys.h"

enum {
  BLOCK = 1024, /* The bytes whose cells fill a page. */
  LARGE_OBJECT = 1 << 16
};

struct repeat_region {
  uint8_t is_used[REGION / BLOCK]; /* 0 if all the cells of the block are 0. */
  uint8_t loaded[REGION];          /* What the last load of each byte gave. */
  uint32_t guard[INSTR_GUARD_CELLS];
  uint32_t cells[REGION + INSTR_GUARD_CELLS + INSTR_WIDEST_INLINE];
};

enum { CELLS_OFFSET = offsetof(struct repeat_region, cells) };

typedef uint64_t eight_bytes __attribute__((aligned(1), may_alias));

static uint32_t **tables[INSTR_REPEAT_ANALYSES];

/* One access. `bytes` is what it loaded or is about to store, or NULL if that is not known. */
struct access {
  struct instr_dead_thread *thread;
  enum instr_analysis analysis;
  uintptr_t address;
  size_t size;
  uint32_t context;
  const uint8_t *bytes;
  size_t stride; /* 0 if one byte stands for all, as for memset; otherwise 1. */
};

bool repeats_start(uint32_t analyses) {
  for (int i = 0; i < INSTR_REPEAT_ANALYSES; i++)
    if (analyses >> i & 1 && !tables[i] && !(tables[i] = regions_start()))
      return false;
  return true;
}

void repeats_describe(struct instr_dead_thread *thread) {
  for (int i = 0; i < INSTR_REPEAT_ANALYSES; i++)
    if (tables[i])
      thread->repeats[i].regions = (uintptr_t)tables[i];
}

static inline struct repeat_region *region_for(uint32_t **table, uintptr_t address) {
  struct repeat_region *region = regions_find(table, address, CELLS_OFFSET);
  return region ? region : regions_add(table, address, sizeof *region, CELLS_OFFSET);
}

/* Returns the cells of a region that instrumented code did not find. If there can be none, what it
 * returns still leads to cells of 0 around the address. */
EXPORT uintptr_t __instr_repeat_region(const struct instr_dead_thread *thread,
                                       enum instr_analysis analysis, uintptr_t address) {
  static uint32_t zeros[2 * INSTR_GUARD_CELLS + INSTR_WIDEST_INLINE];
  const struct repeat_region *region =
      thread->attached && tables[analysis] ? region_for(tables[analysis], address) : NULL;
  return region ? (uintptr_t)region->cells
                : (uintptr_t)&zeros[INSTR_GUARD_CELLS] - address % REGION * sizeof *zeros;
}

/* ---- Cells ---- */

/* Returns the cell that an access leaves. With a `bit` and context of 0, it is that of a byte which
 * has had no access. Returns 0 on failure. */
__attribute__((always_inline)) static inline uint32_t cell_for(uint32_t bit, uint32_t context,
                                                               uint32_t object) {
  const struct instr_dead_record *accessor =
      records_obtain((struct record_key){INSTR_ACCESSOR, context, object, 0});
  return accessor ? 2 * (uint32_t)(accessor - dead_records.all) | bit : 0;
}

static inline uint32_t object_of(uint32_t cell, uintptr_t address) {
  return cell ? dead_records.all[instr_accessor_of(cell)].key[1] : shadow_object_at(address);
}

/* The cells must lie in one block. */
static inline void set_cells(struct repeat_region *region, size_t offset, size_t count,
                             uint32_t cell) {
  if (!region->is_used[offset / BLOCK])
    region->is_used[offset / BLOCK] = true;
  fill(&region->cells[offset], count, cell);
}

/* Only the blocks that were in use are written, as the program may never touch the others. Those of
 * a large object go out of use, so that it costs no more to renew than it did to access. */
__attribute__((noinline)) static void renew_blocks(uint32_t **table, uintptr_t address, size_t size,
                                                   uint32_t cell) {
  bool is_large = size >= LARGE_OBJECT;
  for (size_t part; size; address += part, size -= part) {
    struct repeat_region *region = regions_find(table, address, CELLS_OFFSET);
    size_t offset = address % REGION;
    part = part_within(offset, size, region ? BLOCK : REGION);
    if (!region || !region->is_used[offset / BLOCK])
      continue;
    bool ends_use = is_large && part == BLOCK;
    fill(&region->cells[offset], part, ends_use ? 0 : cell);
    if (ends_use)
      region->is_used[offset / BLOCK] = false;
  }
}

void repeats_renew(uintptr_t address, size_t size, uint32_t object) {
  uint32_t cell = cell_for(0, 0, object);
  for (int i = 0; i < INSTR_REPEAT_ANALYSES; i++) {
    struct repeat_region *region =
        tables[i] && size <= BLOCK - address % BLOCK ? region_for(tables[i], address) : NULL;
    if (region)
      set_cells(region, address % REGION, size, cell);
    else if (tables[i])
      renew_blocks(tables[i], address, size, cell);
  }
}

void repeats_release(uintptr_t begin, uintptr_t end) {
  for (int i = 0; i < INSTR_REPEAT_ANALYSES; i++)
    if (tables[i])
      regions_release(tables[i], begin, end);
}

/* Names the object in those of its cells that are 0 and in the address's block, so that their first
 * accesses need not call the runtime. Other threads may be making theirs. */
__attribute__((noinline)) static void name_neighbours(struct repeat_region *region,
                                                      uintptr_t address, uint32_t object) {
  uint64_t both = cell_for(0, 0, object) * UINT64_C(0x100000001);
  uintptr_t block = address / BLOCK * BLOCK;
  region->is_used[block % REGION / BLOCK] = true;
  for (uintptr_t piece = block; piece - block < BLOCK; piece += PIECE) {
    _Atomic uint64_t *pairs = (_Atomic uint64_t *)&region->cells[piece % REGION];
    for (size_t i = shadow_object_at(piece) == object ? PIECE / 2 : 0; i--;)
      atomic_compare_exchange_strong(&pairs[i], &(uint64_t){0}, both);
  }
}

/* ---- Accesses ---- */

static inline bool are_equal(const uint8_t *known, const uint8_t *bytes, size_t stride,
                             size_t size) {
  size_t i = 0;
  for (; stride && i + 8 <= size; i += 8)
    if (*(const eight_bytes *)(known + i) != *(const eight_bytes *)(bytes + i))
      return false;
  for (; i < size; i++)
    if (known[i] != bytes[i * stride])
      return false;
  return true;
}

static inline void copy_loaded(volatile uint8_t *loaded, const uint8_t *bytes, size_t size) {
  size_t i = 0;
  for (; i + 8 <= size; i += 8)
    *(volatile eight_bytes *)(loaded + i) = *(const eight_bytes *)(bytes + i);
  for (; i < size; i++)
    loaded[i] = bytes[i];
}

/* Returns the values that the access must move to be a repeat. */
static inline const uint8_t *known_bytes(const struct access *access,
                                         const struct repeat_region *region, uintptr_t address) {
  return access->analysis == INSTR_SILENT_STORES ? pointer_to(address)
                                                 : &region->loaded[address % REGION];
}

/* Whether each byte has had such an access before, and has the value that this one moves. */
__attribute__((always_inline)) static inline bool is_repeat(const struct access *access) {
  uint32_t bit = instr_access_bit(access->analysis);
  for (size_t done = 0, part; done < access->size; done += part) {
    uintptr_t address = access->address + done;
    const struct repeat_region *region = region_for(tables[access->analysis], address);
    size_t offset = address % REGION;
    part = part_within(offset, access->size - done, REGION);
    if (!region || !access->bytes || differences(&region->cells[offset], part, bit) & bit ||
        !are_equal(known_bytes(access, region, address), access->bytes + done * access->stride,
                   access->stride, part))
      return false;
  }
  return true;
}

__attribute__((always_inline)) static inline void
count_repeats(const struct access *access, const uint32_t *cells, size_t size, uint32_t after) {
  for (size_t start = 0, end; start < size; start = end) {
    uint32_t before = __atomic_load_n(&cells[start], __ATOMIC_RELAXED);
    for (end = start + 1; end < size && cells[end] == before;)
      end++;
    struct instr_dead_record *step = before ? step_record(access->thread, before, after) : NULL;
    if (step)
      records_count(step, end - start);
  }
}

__attribute__((always_inline)) static inline void check(const struct access *access,
                                                        uint32_t after) {
  access->thread->repeats[access->analysis].bytes += access->size;
  bool repeats = is_repeat(access);
  for (size_t done = 0, part; done < access->size; done += part) {
    struct repeat_region *region = region_for(tables[access->analysis], access->address + done);
    size_t offset = (access->address + done) % REGION;
    part = part_within(offset, access->size - done, BLOCK);
    if (!region)
      return;
    if (repeats)
      count_repeats(access, &region->cells[offset], part, after);
    else if (access->analysis == INSTR_REDUNDANT_LOADS)
      copy_loaded(&region->loaded[offset], access->bytes + done, part);
    set_cells(region, offset, part, after);
  }
}

/* Does what the inline check will do for the next access that is like this one. Returns false if
 * the step cannot be cached. */
__attribute__((always_inline)) static inline bool take_step(const struct access *access,
                                                            struct repeat_region *region,
                                                            uint32_t entry, uint32_t before,
                                                            uint32_t after) {
  bool is_same =
      are_equal(known_bytes(access, region, access->address), access->bytes, 1, access->size);
  if (!cache_step(access->thread, entry, access->context - entry, before, after, is_same))
    return false;
  size_t offset = access->address % REGION;
  if (access->analysis == INSTR_REDUNDANT_LOADS)
    copy_loaded(&region->loaded[offset], access->bytes, access->size);
  fill(&region->cells[offset], access->size, after);
  return true;
}

/* `entry` is the context of the function's entry if the access has an inline check, and else 0. */
__attribute__((always_inline)) static inline void handle(const struct access *access,
                                                         uint32_t entry) {
  uint32_t **table = tables[access->analysis];
  struct repeat_region *region =
      access->thread->attached && table ? region_for(table, access->address) : NULL;
  if (!region)
    return;
  const uint32_t *cells = &region->cells[access->address % REGION];
  uint32_t before = __atomic_load_n(cells, __ATOMIC_RELAXED);
  uint32_t object = object_of(before, access->address);
  uint32_t after = cell_for(instr_access_bit(access->analysis), access->context, object);
  if (!after)
    return;
  if (entry)
    after += INSTR_CELL_SIZE * (uint32_t)__builtin_ctz((uint32_t)access->size);
  if (entry && !before)
    name_neighbours(region, access->address, object);
  if (!entry || !before || differences(cells, access->size, before) ||
      !take_step(access, region, entry, before, after))
    check(access, after);
}

/* These two handle an access that instrumented code could not check inline. `place` is its place
 * among its function's sites. */
EXPORT void __instr_repeat_store(struct instr_dead_thread *thread, uintptr_t address, size_t size,
                                 uint32_t entry, uint32_t place, const uint8_t *bytes) {
  handle(&(struct access){thread, INSTR_SILENT_STORES, address, size, entry + place, bytes, 1},
         entry);
}

EXPORT void __instr_repeat_load(struct instr_dead_thread *thread, uintptr_t address, size_t size,
                                uint32_t entry, uint32_t place, const uint8_t *bytes) {
  handle(&(struct access){thread, INSTR_REDUNDANT_LOADS, address, size, entry + place, bytes, 1},
         entry);
}

EXPORT void __instr_repeat_range(struct instr_dead_thread *thread, enum instr_analysis analysis,
                                 uintptr_t address, size_t size, uint32_t context,
                                 const uint8_t *bytes, uint32_t stride) {
  if (size)
    handle(&(struct access){thread, analysis, address, size, context, bytes, stride}, 0);
}

void repeats_write(struct instr_dead_thread *thread, uintptr_t address, size_t size,
                   uint32_t context) {
  __instr_repeat_range(thread, INSTR_SILENT_STORES, address, size, context, NULL, 1);
}
