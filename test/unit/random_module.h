/* Generates random modules and counters from a seed, with every kind of table, feed and sum. */
#ifndef TEST_RANDOM_MODULE_H
#define TEST_RANDOM_MODULE_H

#include "forge.h"

typedef struct {
  uint64_t state; /* Set this to the seed. */
  fb_arena arena; /* The modules are allocated here. */
} generator;

uint64_t random_below(generator *random, uint64_t limit);

/* Modules of one `family` have functions in common, which differ in their positions and flags, and
 * sometimes in the shape of a table. */
fb_module random_module(generator *random, uint64_t family, uint32_t function_count);

forged_shard random_shard(generator *random, const fb_module *module);

#endif
