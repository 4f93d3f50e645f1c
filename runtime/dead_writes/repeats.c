/* Threads that load the same bytes update their cells at once, without a lock. That can leave runs
 * that overlap, so nothing here relies on a cell to agree with its neighbours. */
#include "dead_writes/repeats.h"

#include "dead_writes/records.h"
#include "dead_writes/regions.h"
#include "dead_writes/shadow.h"
#include "os/sys.h"

struct repeat_region {
  uint8_t is_used[REGION / GRANULE]; /* 0 if all the cells of the granule are 0. */
  uint8_t loaded[REGION];            /* What the last load of each byte gave. */
  uint32_t cells[REGION + 2 * INSTR_RUN_MASK];
};

enum { CELLS_OFFSET = offsetof(struct repeat_region, cells) };

typedef uint64_t eight_bytes __attribute__((aligned(1), may_alias));

static struct repeats {
  uint32_t **regions;
  /* One for each lane of a single thread. The other lanes get the last, which stays empty. */
  struct instr_step_cache *caches;
} all[INSTR_REPEAT_ANALYSES];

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
  for (int i = 0; i < INSTR_REPEAT_ANALYSES; i++) {
    if (!(analyses >> i & 1) || all[i].regions)
      continue;
    all[i].caches = sys_map_zeros(NULL, (OWN_LANES + 1) * sizeof *all[i].caches);
    if (!all[i].caches)
      records_give_up(-ENOMEM);
    if (!all[i].caches || !(all[i].regions = regions_start()))
      return false;
  }
  return true;
}

void repeats_describe(struct instr_dead_thread *thread) {
  size_t lane = thread->attached && thread->lane < OWN_LANES ? (size_t)thread->lane : OWN_LANES;
  for (int i = 0; i < INSTR_REPEAT_ANALYSES; i++)
    if (all[i].regions) {
      thread->repeats[i].regions = (uintptr_t)all[i].regions;
      thread->repeats[i].cache = (uintptr_t)&all[i].caches[lane];
    }
}

/* ---- Runs ---- */

static inline bool is_head(uint32_t cell) {
  return cell > INSTR_RUN_MASK;
}

static inline void write_run(uint32_t *cells, uint32_t head, size_t size) {
  size_t i = 0;
  for (four_cells next = {0, 1, 2, 3}; i + 4 <= size; i += 4, next += 4)
    *(four_cells *)(cells + i) = next;
  for (; i < size; i++)
    ((volatile uint32_t *)cells)[i] = (uint32_t)i;
  cells[0] = (head & ~INSTR_RUN_MASK) | (uint32_t)size;
}

/* Splits the run that goes through `cell`, if any, so that none starts before it and includes it.
 */
static inline void cut_at(uint32_t *cell) {
  uint32_t distance = *cell;
  if (!distance || is_head(distance))
    return;
  uint32_t head = *(cell - distance);
  if (!is_head(head) || (head & INSTR_RUN_MASK) <= distance)
    return;
  *(cell - distance) = (head & ~INSTR_RUN_MASK) | distance;
  write_run(cell, head, (head & INSTR_RUN_MASK) - distance);
}

static void clear(uint32_t **regions, uintptr_t address, size_t size) {
  for (size_t part; size; address += part, size -= part) {
    struct repeat_region *region = regions_find(regions, address, CELLS_OFFSET);
    size_t offset = address % REGION;
    part = part_within(offset, size, region ? GRANULE : REGION);
    if (!region || !region->is_used[offset / GRANULE])
      continue;
    cut_at(&region->cells[offset]);
    cut_at(&region->cells[offset + part]);
    fill(&region->cells[offset], part, 0);
    if (part == GRANULE)
      region->is_used[offset / GRANULE] = false;
  }
}

void repeats_clear(uintptr_t address, size_t size) {
  for (int i = 0; i < INSTR_REPEAT_ANALYSES; i++)
    if (all[i].regions)
      clear(all[i].regions, address, size);
}

void repeats_release(uintptr_t begin, uintptr_t end) {
  for (int i = 0; i < INSTR_REPEAT_ANALYSES; i++)
    if (all[i].regions)
      regions_release(all[i].regions, begin, end);
}

/* ---- Accesses ---- */

static inline struct repeat_region *region_for(const struct access *access, uintptr_t address) {
  uint32_t **regions = all[access->analysis].regions;
  struct repeat_region *region = regions_find(regions, address, CELLS_OFFSET);
  return region ? region : regions_add(regions, address, sizeof *region, CELLS_OFFSET);
}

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

/* Whether each byte has had such an access before, and has the value that this one moves. */
__attribute__((always_inline)) static inline bool is_repeat(const struct access *access) {
  for (size_t done = 0, part; done < access->size; done += part) {
    uintptr_t address = access->address + done;
    const struct repeat_region *region = region_for(access, address);
    size_t offset = address % REGION;
    part = part_within(offset, access->size - done, REGION);
    if (!region || !access->bytes)
      return false;
    for (size_t i = 0; i < part;) {
      uint32_t cell = region->cells[offset + i];
      if (!cell)
        return false;
      i += is_head(cell) && cell & INSTR_RUN_MASK ? cell & INSTR_RUN_MASK : 1;
    }
    const uint8_t *known =
        access->analysis == INSTR_SILENT_STORES ? pointer_to(address) : &region->loaded[offset];
    if (!are_equal(known, access->bytes + done * access->stride, access->stride, part))
      return false;
  }
  return true;
}

/* Returns the record that counts how often the access repeats a run that starts with `before`. */
static inline struct instr_dead_record *step_for(const struct access *access, uint32_t before,
                                                 uint32_t after) {
  uint32_t kind = access->analysis == INSTR_SILENT_STORES ? INSTR_STORE_STEP : INSTR_LOAD_STEP;
  uint32_t tag = kind | (uint32_t)access->thread->lane << INSTR_LANE_SHIFT;
  return records_obtain((struct record_key){tag, before, access->context, after});
}

__attribute__((always_inline)) static inline void
count_repeats(const struct access *access, const uint32_t *cells, size_t size, uint32_t after) {
  struct instr_dead_record *step = NULL;
  for (size_t i = 0; i < size;) {
    uint32_t before = cells[i];
    bool is_run = is_head(before) && before & INSTR_RUN_MASK;
    i += is_run ? before & INSTR_RUN_MASK : 1;
    if (is_run && (!step || step->key[0] != before))
      step = step_for(access, before, after);
    if (is_run && step)
      records_count(step, 1);
  }
}

/* Lets the inline check handle the next access that is like this one. */
static inline void cache_step(const struct access *access, uint32_t before, uint32_t after) {
  struct instr_dead_record *step = step_for(access, before, after);
  if (!step || access->thread->lane >= OWN_LANES)
    return;
  struct instr_step_cache *cache = &all[access->analysis].caches[access->thread->lane];
  uint32_t hash = before * INSTR_CELL_FACTOR + access->context * INSTR_CONTEXT_FACTOR;
  cache->distances[hash >> (32 - INSTR_CACHE_BITS)] = (uintptr_t)step - (uintptr_t)cache;
}

static inline void copy_loaded(volatile uint8_t *loaded, const uint8_t *bytes, size_t size) {
  size_t i = 0;
  for (; i + 8 <= size; i += 8)
    *(volatile eight_bytes *)(loaded + i) = *(const eight_bytes *)(bytes + i);
  for (; i < size; i++)
    loaded[i] = bytes[i];
}

/* Returns the first cell of the run that the access leaves, less its size, or 0 on failure. */
__attribute__((always_inline)) static inline uint32_t head_for(uintptr_t address,
                                                               uint32_t context) {
  const struct instr_dead_record *accessor =
      records_obtain((struct record_key){INSTR_ACCESSOR, context, shadow_object_at(address), 0});
  return accessor ? (uint32_t)(accessor - dead_records.all) << INSTR_RUN_BITS : 0;
}

__attribute__((always_inline)) static inline void check(const struct access *access,
                                                        bool has_inline_check) {
  uint32_t head = head_for(access->address, access->context);
  if (!head)
    return;
  bool repeats = is_repeat(access);
  for (size_t done = 0, part; done < access->size; done += part) {
    struct repeat_region *region = region_for(access, access->address + done);
    size_t offset = (access->address + done) % REGION;
    part = part_within(offset, access->size - done, REGION);
    if (!region)
      return;
    uint32_t *cells = &region->cells[offset];
    uint32_t before = *cells;
    uint32_t after = head | (has_inline_check ? (uint32_t)access->size : 0);
    if (has_inline_check && is_head(before) && (before & INSTR_RUN_MASK) == access->size)
      cache_step(access, before, after);
    cut_at(cells);
    cut_at(cells + part);
    if (repeats)
      count_repeats(access, cells, part, after);
    for (size_t i = 0; i < part; i += INSTR_LONGEST_RUN) {
      write_run(cells + i, head, part - i < INSTR_LONGEST_RUN ? part - i : INSTR_LONGEST_RUN);
      region->is_used[(offset + i) / GRANULE] = true;
    }
    region->is_used[(offset + part - 1) / GRANULE] = true;
    if (access->analysis == INSTR_REDUNDANT_LOADS)
      copy_loaded(&region->loaded[offset], access->bytes + done, part);
  }
}

__attribute__((noinline)) static void check_miss(struct instr_dead_thread *thread,
                                                 enum instr_analysis analysis, uintptr_t address,
                                                 size_t size, uint32_t context,
                                                 const uint8_t *bytes) {
  /* The most common sizes get code of their own. */
  if (size == 8)
    check(&(struct access){thread, analysis, address, 8, context, bytes, 1}, true);
  else if (size == 1)
    check(&(struct access){thread, analysis, address, 1, context, bytes, 1}, true);
  else
    check(&(struct access){thread, analysis, address, size, context, bytes, 1}, true);
}

/* Most misses are the first access to bytes of a new object, which repeats nothing and splits no
 * run. Returns false for any other. */
__attribute__((always_inline)) static inline bool check_first(const struct access *access) {
  struct repeat_region *region =
      regions_find(all[access->analysis].regions, access->address, CELLS_OFFSET);
  size_t offset = access->address % REGION;
  if (!region || offset % GRANULE + access->size > GRANULE ||
      differences(&region->cells[offset], access->size, 0))
    return false;
  uint32_t head = head_for(access->address, access->context);
  if (!head)
    return true;
  write_run(&region->cells[offset], head, access->size);
  region->is_used[offset / GRANULE] = true;
  if (access->analysis == INSTR_REDUNDANT_LOADS)
    copy_loaded(&region->loaded[offset], access->bytes, access->size);
  return true;
}

/* Handles an access that instrumented code has counted, but could not check inline. */
EXPORT void __instr_repeat_miss(struct instr_dead_thread *thread, enum instr_analysis analysis,
                                uintptr_t address, size_t size, uint32_t context,
                                const uint8_t *bytes) {
  if (!thread->attached || !all[analysis].regions)
    return;
  bool was_first =
      size == 8 ? check_first(&(struct access){thread, analysis, address, 8, context, bytes, 1})
      : size == 1
          ? check_first(&(struct access){thread, analysis, address, 1, context, bytes, 1})
          : check_first(&(struct access){thread, analysis, address, size, context, bytes, 1});
  if (!was_first)
    check_miss(thread, analysis, address, size, context, bytes);
}

EXPORT void __instr_repeat_range(struct instr_dead_thread *thread, enum instr_analysis analysis,
                                 uintptr_t address, size_t size, uint32_t context,
                                 const uint8_t *bytes, uint32_t stride) {
  if (!thread->attached || !all[analysis].regions || !size)
    return;
  thread->repeats[analysis].bytes += size;
  check(&(struct access){thread, analysis, address, size, context, bytes, stride}, false);
}

void repeats_write(struct instr_dead_thread *thread, uintptr_t address, size_t size,
                   uint32_t context) {
  __instr_repeat_range(thread, INSTR_SILENT_STORES, address, size, context, NULL, 1);
}
