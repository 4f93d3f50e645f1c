/* Threads that load the same bytes update their cells at once, without a lock. That can leave runs
 * that overlap, so nothing here relies on a cell to agree with its neighbours. */
#include "dead_writes/repeats.h"

#include "dead_writes/caches.h"
#include "dead_writes/records.h"
#include "dead_writes/regions.h"
#include "dead_writes/shadow.h"
#include "os/sys.h"

struct repeat_region {
  uint8_t is_used[REGION / GRANULE]; /* 0 if all the cells of the granule are 0. */
  uint8_t loaded[REGION];            /* What the last load of each byte gave. */
  uint32_t guard[INSTR_GUARD_CELLS];
  uint32_t cells[REGION + INSTR_GUARD_CELLS];
};

enum { CELLS_OFFSET = offsetof(struct repeat_region, cells) };
enum { SIZE_BITS = (INSTR_LONGEST_RUN - 1) << INSTR_RUN_SIZE_SHIFT };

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
  static uint32_t zeros[2 * INSTR_GUARD_CELLS];
  const struct repeat_region *region =
      thread->attached && tables[analysis] ? region_for(tables[analysis], address) : NULL;
  return region ? (uintptr_t)region->cells
                : (uintptr_t)&zeros[INSTR_GUARD_CELLS] - address % REGION * sizeof *zeros;
}

/* ---- Runs ---- */

/* The first records are no accessors, so every head is large enough for this. */
static inline bool is_head(uint32_t cell) {
  return cell >= INSTR_LONGEST_RUN;
}

static inline uint32_t with_size(uint32_t head, size_t size) {
  return (head & ~(uint32_t)SIZE_BITS) | (uint32_t)(size - 1) << INSTR_RUN_SIZE_SHIFT;
}

static inline void write_run(uint32_t *cells, uint32_t head, size_t size) {
  size_t i = 0;
  for (four_cells next = {0, 1, 2, 3}; i + 4 <= size; i += 4, next += 4)
    *(four_cells *)(cells + i) = next;
  for (size_t rest = 0; rest < size % 4; rest++)
    ((volatile uint32_t *)cells)[i + rest] = (uint32_t)(i + rest);
  cells[0] = with_size(head, size);
}

/* Covers `count` cells with runs of `size`, and a shorter one if need be. */
__attribute__((always_inline)) static inline void write_runs(uint32_t *cells, uint32_t head,
                                                             size_t count, size_t size) {
  if (size == 1)
    return fill(cells, count, with_size(head, 1));
  for (; count >= size; cells += size, count -= size)
    write_run(cells, head, size);
  if (count)
    write_run(cells, head, count);
}

/* Splits the run that goes through `cell`, if any, so that none starts before it and includes it.
 * The rest becomes runs of `size`. */
__attribute__((always_inline)) static inline void cut_at(uint32_t *cell, size_t size) {
  uint32_t distance = *cell;
  if (!distance || is_head(distance))
    return;
  uint32_t head = *(cell - distance);
  if (!is_head(head) || instr_run_size(head) <= distance)
    return;
  *(cell - distance) = with_size(head, distance);
  write_runs(cell, head, instr_run_size(head) - distance, size);
}

/* Returns the first cell of a run of one byte, or 0 on failure. */
__attribute__((always_inline)) static inline uint32_t head_for(uint32_t context, uint32_t object) {
  const struct instr_dead_record *accessor =
      records_obtain((struct record_key){INSTR_ACCESSOR, context, object, 0});
  return accessor ? 2 * (uint32_t)(accessor - dead_records.all) : 0;
}

/* Gives each run among the cells another head, and leaves its size. */
static inline void replace_heads(uint32_t *cells, size_t count, uint32_t head) {
  typedef int32_t four_signed __attribute__((vector_size(16)));
  size_t i = 0;
  for (; i + 4 <= count; i += 4) {
    four_cells four = *(four_cells *)(cells + i);
    four_cells heads = (four_cells)((four_signed)four >= INSTR_LONGEST_RUN);
    *(four_cells *)(cells + i) = (four & (~heads | SIZE_BITS)) | (heads & head);
  }
  for (; i < count; i++)
    cells[i] = is_head(cells[i]) ? (cells[i] & SIZE_BITS) | head : cells[i];
}

/* A small object is likely to be used like the one that had its place. So that one's runs stay, as
 * untouched ones, and the first accesses need not call the runtime. */
__attribute__((noinline)) static void clear(uint32_t **regions, uintptr_t address, size_t size,
                                            uint32_t object) {
  enum { SMALL_OBJECT = 1024 };
  uint32_t head = size <= SMALL_OBJECT ? head_for(0, object) : 0;
  for (size_t part; size; address += part, size -= part) {
    struct repeat_region *region = regions_find(regions, address, CELLS_OFFSET);
    size_t offset = address % REGION;
    part = part_within(offset, size, region ? GRANULE : REGION);
    if (!region || !region->is_used[offset / GRANULE])
      continue;
    cut_at(&region->cells[offset], INSTR_LONGEST_RUN);
    cut_at(&region->cells[offset + part], INSTR_LONGEST_RUN);
    if (head)
      replace_heads(&region->cells[offset], part, head | INSTR_UNTOUCHED);
    else
      fill(&region->cells[offset], part, 0);
    if (!head && part == GRANULE)
      region->is_used[offset / GRANULE] = false;
  }
}

void repeats_clear(uintptr_t address, size_t size, uint32_t object) {
  for (int i = 0; i < INSTR_REPEAT_ANALYSES; i++)
    if (tables[i])
      clear(tables[i], address, size, object);
}

void repeats_release(uintptr_t begin, uintptr_t end) {
  for (int i = 0; i < INSTR_REPEAT_ANALYSES; i++)
    if (tables[i])
      regions_release(tables[i], begin, end);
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

/* Returns the values that the access must move to be a repeat. */
static inline const uint8_t *known_bytes(const struct access *access,
                                         const struct repeat_region *region, uintptr_t address) {
  return access->analysis == INSTR_SILENT_STORES ? pointer_to(address)
                                                 : &region->loaded[address % REGION];
}

/* Takes off the thread's total what the steps of its own lane have counted. */
static inline void discount(const struct access *access, size_t size) {
  if (access->thread->lane < INSTR_OWN_LANES)
    access->thread->repeats[access->analysis].bytes -= size;
}

/* Returns how many of `count` cells belong to runs like the first. */
static inline size_t like_runs(const uint32_t *cells, size_t count) {
  uint32_t head = cells[0];
  size_t size = instr_run_size(head);
  size_t end = size;
  while (end < count && cells[end] == head)
    end += size;
  return end;
}

/* Whether each byte has had such an access before, and has the value that this one moves. */
__attribute__((always_inline)) static inline bool is_repeat(const struct access *access) {
  for (size_t done = 0, part; done < access->size; done += part) {
    uintptr_t address = access->address + done;
    const struct repeat_region *region = region_for(tables[access->analysis], address);
    size_t offset = address % REGION;
    part = part_within(offset, access->size - done, REGION);
    if (!region || !access->bytes)
      return false;
    const uint32_t *cells = &region->cells[offset];
    for (size_t i = 0; i < part; i += like_runs(cells + i, part - i))
      if (!is_head(cells[i]) || cells[i] & INSTR_UNTOUCHED)
        return false;
    if (!are_equal(known_bytes(access, region, address), access->bytes + done * access->stride,
                   access->stride, part))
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

/* Returns the bytes that it counted. */
__attribute__((always_inline)) static inline size_t
count_repeats(const struct access *access, const uint32_t *cells, size_t size, uint32_t after) {
  size_t counted = 0;
  for (size_t i = 0; i < size;) {
    uint32_t before = cells[i];
    uint32_t run = instr_run_size(before);
    size_t runs = 0;
    for (; i + run <= size && cells[i] == before; i += run)
      runs++;
    struct instr_dead_record *step =
        runs && is_head(before) ? step_for(access, before, after) : NULL;
    i += !runs;
    if (step) {
      records_count(step, runs);
      counted += runs * run;
    }
  }
  return counted;
}

static inline void copy_loaded(volatile uint8_t *loaded, const uint8_t *bytes, size_t size) {
  size_t i = 0;
  for (; i + 8 <= size; i += 8)
    *(volatile eight_bytes *)(loaded + i) = *(const eight_bytes *)(bytes + i);
  for (; i < size; i++)
    loaded[i] = bytes[i];
}

/* The access leaves runs of `run` bytes that start with `head`. A longer run that it ends in is cut
 * into such runs too, since a loop is likely to go on through it. */
__attribute__((always_inline)) static inline void check(const struct access *access, uint32_t head,
                                                        size_t run) {
  uint32_t **table = tables[access->analysis];
  uintptr_t last = access->address + access->size - 1;
  struct repeat_region *first_region = region_for(table, access->address);
  struct repeat_region *last_region = region_for(table, last);
  if (!first_region || !last_region)
    return;
  cut_at(&first_region->cells[access->address % REGION], INSTR_LONGEST_RUN);
  cut_at(&last_region->cells[last % REGION + 1], run);
  bool repeats = is_repeat(access);
  for (size_t done = 0, part; done < access->size; done += part) {
    struct repeat_region *region = region_for(table, access->address + done);
    size_t offset = (access->address + done) % REGION;
    part = part_within(offset, access->size - done, REGION);
    if (!region)
      return;
    if (repeats)
      discount(access, count_repeats(access, &region->cells[offset], part, with_size(head, run)));
    write_runs(&region->cells[offset], head, part, run);
    for (size_t i = offset / GRANULE; i <= (offset + part - 1) / GRANULE; i++)
      ((volatile uint8_t *)region->is_used)[i] = true;
    if (access->analysis == INSTR_REDUNDANT_LOADS)
      copy_loaded(&region->loaded[offset], access->bytes + done, part);
  }
}

/* Lets the inline check handle the next access that is like this one. */
static inline void cache_step(const struct access *access, uint64_t entry,
                              const struct instr_dead_record *step) {
  struct instr_lane_cache *cache = cache_of(access->thread);
  intptr_t distance = (intptr_t)((uintptr_t)&step->value - (uintptr_t)cache) / 8;
  uint32_t site = access->context - (uint32_t)entry;
  uint64_t key = entry + step->key[0] + instr_key_shift(site);
  if (cache && distance == (int32_t)distance)
    cache_put(&cache->steps[key / 2 % INSTR_STEP_SLOTS + instr_slot_shift(site)], key,
              (uint64_t)distance << 32 | step->key[2]);
}

/* Does what the inline check would have done, for an access that covers exactly one run. */
__attribute__((always_inline)) static inline void take_step(const struct access *access,
                                                            uint64_t entry,
                                                            struct repeat_region *region,
                                                            uint32_t before, uint32_t after) {
  size_t offset = access->address % REGION;
  struct instr_dead_record *step = step_for(access, before, after);
  region->cells[offset] = after;
  if (step &&
      are_equal(known_bytes(access, region, access->address), access->bytes, 1, access->size)) {
    records_count(step, 1);
    discount(access, access->size);
  }
  if (step)
    cache_step(access, entry, step);
}

/* Lays untouched runs of `size` bytes from the address on, as far as its object's cells are 0. */
static void lay_runs_ahead(struct repeat_region *region, uintptr_t address, size_t size,
                           uint32_t object) {
  enum { PIECE = 16 };
  uint32_t *cells = &region->cells[address % REGION];
  size_t room = (GRANULE - address % GRANULE) % GRANULE;
  size_t count = (PIECE - address % PIECE) % PIECE;
  if (differences(cells, count, 0) || (count && shadow_object_at(address) != object))
    return;
  while (count < room && !differences(cells + count, PIECE, 0) &&
         shadow_object_at(address + count) == object)
    count += PIECE;
  uint32_t head = head_for(0, object);
  if (head)
    write_runs(cells, head | INSTR_UNTOUCHED, count - count % size, size);
}

/* The general case has code of its own, which keeps the usual ones short. */
__attribute__((noinline)) static void check_overlap(const struct access *access, uint32_t head) {
  if (access->size == 1)
    check(&(struct access){access->thread, access->analysis, access->address, 1, access->context,
                           access->bytes, 1},
          head, 1);
  else
    check(access, head, access->size);
}

__attribute__((always_inline)) static inline void check_miss(const struct access *access,
                                                             uint64_t entry) {
  struct repeat_region *region = region_for(tables[access->analysis], access->address);
  uint32_t object = shadow_object_at(access->address);
  uint32_t head = head_for(access->context, object);
  if (!region || !head)
    return;
  size_t size = access->size;
  size_t offset = access->address % REGION;
  uint32_t *cells = &region->cells[offset];
  uint32_t before = *cells;
  if (is_head(before) && instr_run_size(before) == size) {
    take_step(access, entry, region, before, with_size(head, size));
  } else if (offset % GRANULE + size <= GRANULE && !differences(cells, size, 0)) {
    write_run(cells, head, size);
    region->is_used[offset / GRANULE] = true;
    if (*(cells - size) == *cells)
      lay_runs_ahead(region, access->address + size, size, object);
  } else {
    struct access copy = *access;
    return check_overlap(&copy, head);
  }
  if (access->analysis == INSTR_REDUNDANT_LOADS)
    copy_loaded(&region->loaded[offset], access->bytes, size);
}

/* Handles an access that instrumented code could not check inline. `entry` is the handle of its
 * function's entry, and `site` its place among the function's sites. */
__attribute__((always_inline)) static inline void
handle_miss(struct instr_dead_thread *thread, enum instr_analysis analysis, uintptr_t address,
            size_t size, uint64_t entry, uint32_t site, const uint8_t *bytes) {
  if (!thread->attached || !tables[analysis])
    return;
  thread->repeats[analysis].bytes += size;
  uint32_t context = (uint32_t)entry + site;
  /* The most common sizes get code of their own. */
  if (size == 8)
    check_miss(&(struct access){thread, analysis, address, 8, context, bytes, 1}, entry);
  else if (size == 4)
    check_miss(&(struct access){thread, analysis, address, 4, context, bytes, 1}, entry);
  else if (size == 1)
    check_miss(&(struct access){thread, analysis, address, 1, context, bytes, 1}, entry);
  else
    check_miss(&(struct access){thread, analysis, address, size, context, bytes, 1}, entry);
}

EXPORT void __instr_repeat_store(struct instr_dead_thread *thread, uintptr_t address, size_t size,
                                 uint64_t entry, uint32_t site, const uint8_t *bytes) {
  handle_miss(thread, INSTR_SILENT_STORES, address, size, entry, site, bytes);
}

EXPORT void __instr_repeat_load(struct instr_dead_thread *thread, uintptr_t address, size_t size,
                                uint64_t entry, uint32_t site, const uint8_t *bytes) {
  handle_miss(thread, INSTR_REDUNDANT_LOADS, address, size, entry, site, bytes);
}

/* The bytes of a short range are likely to be accessed again as they were before it. */
static inline size_t run_for_range(uint32_t **table, uintptr_t address, size_t size) {
  enum { SHORT_RANGE = 256 };
  const struct repeat_region *region = regions_find(table, address, CELLS_OFFSET);
  uint32_t cell = region && size <= SHORT_RANGE ? region->cells[address % REGION] : 0;
  return is_head(cell) ? instr_run_size(cell) : INSTR_LONGEST_RUN;
}

EXPORT void __instr_repeat_range(struct instr_dead_thread *thread, enum instr_analysis analysis,
                                 uintptr_t address, size_t size, uint32_t context,
                                 const uint8_t *bytes, uint32_t stride) {
  if (!thread->attached || !tables[analysis] || !size)
    return;
  thread->repeats[analysis].bytes += size;
  uint32_t head = head_for(context, shadow_object_at(address));
  if (head)
    check(&(struct access){thread, analysis, address, size, context, bytes, stride}, head,
          run_for_range(tables[analysis], address, size));
}

void repeats_write(struct instr_dead_thread *thread, uintptr_t address, size_t size,
                   uint32_t context) {
  __instr_repeat_range(thread, INSTR_SILENT_STORES, address, size, context, NULL, 1);
}
