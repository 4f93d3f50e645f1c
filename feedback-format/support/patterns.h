#ifndef FB_SUPPORT_PATTERNS_H
#define FB_SUPPORT_PATTERNS_H

#include <stdbool.h>

/* Whether `word` matches one of the shell patterns, which are separated by spaces. */
bool fb_is_among(const char *word, const char *patterns);

#endif
