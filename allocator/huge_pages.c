#include "huge_pages.h"

#include <sys/mman.h>

/* At most one page in this many may be unused. */
enum { UNUSED_SHARE = 8 };

void ask_for_huge_pages(page_range range) {
  char *from = range.from - (uintptr_t)range.from % SMALL_PAGE;
  if (from < range.to)
    madvise(from, (size_t)(range.to - from), MADV_HUGEPAGE);
}

bool is_fully_used(page_range range) {
  unsigned char is_resident[HUGE_PAGE / SMALL_PAGE];
  size_t pages = (size_t)(range.to - range.from) / SMALL_PAGE;
  if (!pages || mincore(range.from, pages * SMALL_PAGE, is_resident) != 0)
    return false;
  size_t unused = 0;
  for (size_t i = 0; i < pages; i++)
    unused += !(is_resident[i] & 1);
  return unused <= pages / UNUSED_SHARE;
}
