#include "support/patterns.h"

#include <fnmatch.h>
#include <string.h>

bool fb_is_among(const char *word, const char *patterns) {
  while (*patterns) {
    char pattern[64] = "";
    size_t length = strcspn(patterns, " ");
    /* The first character settles most comparisons. */
    bool may_match = *patterns == *word || strchr("*?[\\", *patterns);
    if (may_match && fnmatch(memcpy(pattern, patterns, length), word, 0) == 0)
      return true;
    patterns += length + strspn(patterns + length, " ");
  }
  return false;
}
