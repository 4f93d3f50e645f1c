/* Formats each name or position only once, since a trace repeats a few of them very often. */
#ifndef INSTR_TRACE_TEXT_CACHE_H
#define INSTR_TRACE_TEXT_CACHE_H

#include "support/set.h"

/* A zeroed cache is empty. */
typedef fb_set text_cache;

/* Returns the text for a pair of keys. The first time, it calls `make`, and keeps the result. */
const char *cached_text(text_cache *cache, const void *key, const void *second_key,
                        char *(*make)(const void *key, const void *second_key));
void free_text_cache(text_cache *cache);

#endif
