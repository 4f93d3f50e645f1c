#include "dead_writes/regions.h"

#include "dead_writes/records.h"
#include "os/sys.h"

uint32_t **regions_start(void) {
  uint32_t **table = (uint32_t **)sys_map_zeros(NULL, REGIONS * sizeof *table);
  if (!table)
    records_give_up(-ENOMEM);
  return table;
}

void *regions_add(uint32_t **table, uintptr_t address, size_t size, size_t cells_offset) {
  static bool exhausted;
  char *region = exhausted ? NULL : sys_map_zeros(NULL, size);
  uint32_t *none = NULL;
  if (!region) {
    exhausted = true;
    records_give_up(-ENOMEM);
    return NULL;
  }
  /* Huge pages would make each scattered access cost megabytes. */
  SYS(madvise, region, size, MADV_NOHUGEPAGE);
  /* A core file must not get the copies of loaded values, which the program may since have wiped.
   */
  SYS(madvise, region, size, MADV_DONTDUMP);
  if (!__atomic_compare_exchange_n(regions_entry(table, address), &none,
                                   (uint32_t *)(region + cells_offset), false, __ATOMIC_RELEASE,
                                   __ATOMIC_RELAXED))
    sys_unmap(region, size);
  return regions_find(table, address, cells_offset);
}

void regions_release(uint32_t **table, uintptr_t begin, uintptr_t end) {
  for (size_t part; begin < end; begin += part) {
    part = part_within(begin, end - begin, REGION);
    const uint32_t *all = regions_find(table, begin, 0);
    if (!all)
      continue;
    uintptr_t cells = (uintptr_t)&all[begin % REGION];
    uintptr_t first = (uintptr_t)round_to_pages(cells);
    uintptr_t last = (cells + part * sizeof(uint32_t)) / PAGE * PAGE;
    if (first < last)
      SYS(madvise, first, last - first, MADV_DONTNEED);
  }
}
