/* Threads share the cells without a lock. Where the program orders its accesses to a byte, it also
 * orders the updates of that byte's cell, as they are made right before the accesses. */
#include "dead_writes/shadow.h"

#include "dead_writes/records.h"
#include "dead_writes/regions.h"
#include "os/sys.h"

enum {
  /* A name is stored only once for each whole span in the middle of a large object. */
  SPAN = 1 << 16,
  /* Only this much of a larger object is named, to save address space. */
  LARGEST_OBJECT_IN_REGIONS = 64
};

/* Marks the name of an object's first piece. */
#define FIRST_PIECE UINT32_C(0x80000000)

/* The shadow of one region of the address space. The table of regions points to `cells`. Its pages
 * take memory only where the program writes. */
struct region {
  uint32_t spans[REGION / SPAN];
  uint32_t pieces[REGION / PIECE];
  uint32_t stamps[REGION / GRANULE];             /* When last written; 0 if all cells are 0. */
  _Alignas(64) uint32_t cells[REGION + GRANULE]; /* A misaligned access may overhang. */
};

static uint32_t **regions;
static _Alignas(64) uint32_t epoch; /* Odd, and so never 0. */

bool shadow_start(void) {
  epoch = 1;
  regions = regions_start();
  return regions != NULL;
}

void shadow_describe(struct instr_dead_thread *thread) {
  thread->regions = (uintptr_t)regions;
  thread->region_mask = REGIONS - 1;
  thread->epoch = (uintptr_t)&epoch;
}

void shadow_forget(void) {
  __atomic_fetch_add(&epoch, 2, __ATOMIC_RELAXED);
}

static struct region *find_region(uintptr_t address) {
  return regions_find(regions, address, offsetof(struct region, cells));
}

static struct region *make_region(uintptr_t address) {
  struct region *region = find_region(address);
  return region ? region
                : regions_add(regions, address, sizeof *region, offsetof(struct region, cells));
}

/* ---- Objects ---- */

static inline uint32_t object_at(const struct region *region, size_t offset) {
  uint32_t name = region->spans[offset / SPAN];
  return name ? name : region->pieces[offset / PIECE] & ~FIRST_PIECE;
}

uint32_t shadow_object_at(uintptr_t address) {
  const struct region *region = find_region(address);
  return region ? object_at(region, address % REGION) & ~SHARED_OBJECT : 0;
}

void shadow_add_object(uintptr_t address, size_t size, uint32_t context) {
  if (size / REGION >= LARGEST_OBJECT_IN_REGIONS)
    size = (size_t)REGION * LARGEST_OBJECT_IN_REGIONS;
  for (size_t done = 0, part; done < size; done += part) {
    struct region *region = make_region(address + done);
    size_t offset = (address + done) % REGION;
    part = part_within(offset, size - done, SPAN);
    if (!region)
      return;
    uint32_t span_name = done && part == SPAN ? context : 0;
    if (region->spans[offset / SPAN] != span_name)
      region->spans[offset / SPAN] = span_name;
    if (!span_name)
      fill(&region->pieces[offset / PIECE], (offset % PIECE + part + PIECE - 1) / PIECE, context);
    if (!done)
      region->pieces[offset / PIECE] = context | FIRST_PIECE;
  }
}

size_t shadow_remove_object(uintptr_t address) {
  struct region *region = find_region(address);
  uint32_t *first = region ? &region->pieces[address % REGION / PIECE] : NULL;
  if (!first || !(*first & FIRST_PIECE))
    return 0;
  uint32_t name = *first &= ~FIRST_PIECE;
  uintptr_t end = address;
  while (name && (region = find_region(end))) {
    size_t offset = end % REGION;
    bool whole = region->spans[offset / SPAN] == name;
    uint32_t *slot = whole ? &region->spans[offset / SPAN] : &region->pieces[offset / PIECE];
    if (*slot != name)
      break;
    *slot = 0;
    end += whole ? SPAN : PIECE;
  }
  if (end - address >= RELEASED_OBJECT)
    regions_release(regions, address, end);
  return end - address;
}

/* ---- Reads ---- */

void shadow_read(uintptr_t address, size_t size) {
  for (size_t part; size; address += part, size -= part) {
    struct region *region = find_region(address);
    size_t offset = address % REGION;
    part = part_within(offset, size, region ? GRANULE : REGION);
    if (!region || !region->stamps[offset / GRANULE])
      continue;
    fill(&region->cells[offset], part, 0);
    if (part == GRANULE)
      region->stamps[offset / GRANULE] = 0;
  }
}

EXPORT void __instr_dead_read(uintptr_t address, size_t size) {
  if (regions)
    shadow_read(address, size);
}

/* ---- Writes ---- */

__attribute__((always_inline)) static inline void report(const struct instr_dead_thread *thread,
                                                         const struct region *region, size_t offset,
                                                         size_t size, uint32_t killing) {
  uint32_t dead = region->cells[offset];
  /* The cell of a variable whose address never escapes outlasts the variable's frame, and
   * uninstrumented code may reuse that memory. So such a cell pairs only with another of its kind.
   */
  if (!dead || (dead ^ killing) & INSTR_CELL_PRIVATE)
    return;
  uint32_t lane = (uint32_t)thread->lane;
  struct record_key key = {INSTR_DEAD_PAIR | lane << INSTR_LANE_SHIFT, dead & ~INSTR_CELL_PRIVATE,
                           killing & ~INSTR_CELL_PRIVATE,
                           killing & INSTR_CELL_PRIVATE ? 0 : object_at(region, offset)};
  struct instr_dead_record *pair = key.c & SHARED_OBJECT ? NULL : records_obtain(key);
  if (pair)
    records_count(pair, size);
}

__attribute__((noinline)) static void report_runs(const struct instr_dead_thread *thread,
                                                  const struct region *region, size_t offset,
                                                  size_t size, uint32_t killing) {
  for (size_t end = offset + size, next; offset < end; offset = next) {
    for (next = offset + 1; next < end && region->cells[next] == region->cells[offset];)
      next++;
    report(thread, region, offset, next - offset, killing);
  }
}

/* Drops what a granule holds from earlier epochs. */
__attribute__((noinline)) static void renew(struct region *region, size_t granule) {
  uint32_t now = __atomic_load_n(&epoch, __ATOMIC_RELAXED);
  uint32_t *cells = &region->cells[granule * GRANULE];
  uint32_t bits = region->stamps[granule] ? differences(cells, GRANULE, 0) : 0;
  if (bits & INSTR_CELL_PRIVATE) {
    for (size_t i = 0; i < GRANULE; i++)
      if (!(cells[i] & INSTR_CELL_PRIVATE))
        cells[i] = 0;
  } else if (bits) {
    fill(cells, GRANULE, 0);
  }
  region->stamps[granule] = now;
}

__attribute__((always_inline)) static inline void
write_in_granule(const struct instr_dead_thread *thread, uintptr_t address, size_t size,
                 uint32_t cell) {
  struct region *region = make_region(address);
  if (!region)
    return;
  size_t offset = address % REGION;
  uint32_t *cells = &region->cells[offset];
  bool is_blank = !region->stamps[offset / GRANULE];
  if (region->stamps[offset / GRANULE] != epoch)
    renew(region, offset / GRANULE);
  if (!is_blank) {
    if (differences(cells, size, cells[0]))
      report_runs(thread, region, offset, size, cell);
    else
      report(thread, region, offset, size, cell);
  }
  fill(cells, size, cell);
}

__attribute__((noinline)) static void write_range(const struct instr_dead_thread *thread,
                                                  uintptr_t address, size_t size, uint32_t cell) {
  for (size_t part; size; address += part, size -= part) {
    part = part_within(address, size, GRANULE);
    write_in_granule(thread, address, part, cell);
  }
}

static void count_write(struct instr_dead_thread *thread, size_t size) {
  unsigned counter = instr_write_counter(size);
  thread->writes[counter] += size != 0;
  if (counter == INSTR_LARGE_WRITES)
    thread->writes[INSTR_LARGE_BYTES] += size;
}

void shadow_write(struct instr_dead_thread *thread, uintptr_t address, size_t size, uint32_t cell) {
  if (!thread->attached)
    return;
  count_write(thread, size);
  write_range(thread, address, size, cell);
}

EXPORT void __instr_dead_write(struct instr_dead_thread *thread, uintptr_t address, size_t size,
                               uint32_t cell) {
  shadow_write(thread, address, size, cell);
}

/* Records an atomic write. Another thread may read the place just before or after it, in an order
 * that the shadow cannot see. So it kills no write, and none kills it. */
EXPORT void __instr_dead_update(struct instr_dead_thread *thread, uintptr_t address, size_t size) {
  if (!thread->attached)
    return;
  count_write(thread, size);
  shadow_read(address, size);
}

/* Handles a write that instrumented code has counted, but could not check inline. */
EXPORT void __instr_dead_kill(const struct instr_dead_thread *thread, uintptr_t address,
                              size_t size, uint32_t cell) {
  if (!thread->attached)
    return;
  bool fits = address % GRANULE + size <= GRANULE;
  if (fits && size == 8)
    write_in_granule(thread, address, 8, cell);
  else if (fits && size == 4)
    write_in_granule(thread, address, 4, cell);
  else if (size == 1)
    write_in_granule(thread, address, 1, cell);
  else
    write_range(thread, address, size, cell);
}
