#include "huge_pages.h"

#include <string.h>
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

/* A page that is not resident may have been swapped out, so it must be dropped all the same. */
static void clear_pages(char *from, size_t pages) {
  unsigned char is_resident[HUGE_PAGE / SMALL_PAGE];
  if (mincore(from, pages * SMALL_PAGE, is_resident) != 0)
    memset(is_resident, 1, pages);
  for (size_t first = 0, end = 0; first < pages; first = end) {
    while (end < pages && !((is_resident[first] ^ is_resident[end]) & 1))
      end++;
    char *run = from + first * SMALL_PAGE;
    size_t size = (end - first) * SMALL_PAGE;
    if (is_resident[first] & 1 || madvise(run, size, MADV_DONTNEED) != 0)
      memset(run, 0, size);
  }
}

void clear_sparingly(page_range range) {
  char *from = round_up(range.from, SMALL_PAGE);
  memset(range.from, 0, (size_t)(from - range.from));
  for (size_t left; (left = (size_t)(range.to - from)) >= SMALL_PAGE;) {
    size_t pages = (left < HUGE_PAGE ? left : HUGE_PAGE) / SMALL_PAGE;
    clear_pages(from, pages);
    from += pages * SMALL_PAGE;
  }
  memset(from, 0, (size_t)(range.to - from));
}
