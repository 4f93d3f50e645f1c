/* What the plugin, the runtime and the reader must agree on to profile the heap.
 *
 * An image that allocates has one more module, the heap module, whose words are a struct
 * instr_heap. All its findings are entries of value tables, so whatever adds, subtracts or saves
 * shards needs to know nothing about them. */
#ifndef INSTR_ABI_HEAP_ABI_H
#define INSTR_ABI_HEAP_ABI_H

#include "abi/counters_abi.h"
#include "abi/hash_abi.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- The heap module ---- */

enum {
  INSTR_HEAP_COUNTERS = 8,
  INSTR_CONTEXT_TABLES = 128,
  INSTR_FIGURE_TABLES = 256,
  INSTR_HEAP_TABLES = INSTR_CONTEXT_TABLES + INSTR_FIGURE_TABLES
};

struct instr_heap {
  uint64_t allocations; /* Instrumented code counts them all. Lifetimes are measured by this. */
  uint64_t samples;
  /* Instrumented code subtracts each allocation's cost from the intptr_t at the start of this word,
   * and calls the runtime if the result is negative. */
  uint64_t countdown;
  uint64_t unused[INSTR_HEAP_COUNTERS - 3];
  struct instr_value_table contexts[INSTR_CONTEXT_TABLES];
  struct instr_value_table figures[INSTR_FIGURE_TABLES];
};

/* An allocation costs 1 + (size >> INSTR_COST_SHIFT), so large blocks are sampled more often. */
enum { INSTR_COST_SHIFT = 10 };

/* This section holds one pointer, to the heap module's words. */
#define INSTR_HEAP_SECTION "instr_heap"

/* ---- Sites and contexts ---- */

/* A site is a call in the optimised program. Its number is a hash of the call in the source, and of
 * the calls at which that was inlined, innermost first. Each is one step, and `hash` starts at 0.
 */
static inline uint64_t instr_site_step(uint64_t hash, uint64_t function, uint32_t call) {
  return instr_hash_step(hash, function ^ call);
}

/* Returns the number of a site from its hash, or of a context from its key. It is odd. */
static inline uint32_t instr_heap_number(uint64_t hash) {
  return (uint32_t)(instr_site_step(hash, 0, 0) * UINT64_C(0xbf58476d1ce4e5b9) >> 32) | 1;
}

/* The number of a call that the optimiser has made, or merged with another. */
enum { INSTR_UNKNOWN_SITE = 2 };

/* A context is a list of sites, from an allocation outwards. The empty one has the number 0. Each
 * other one is an entry of `contexts`, whose value says how it extends a shorter one. */
enum { INSTR_CONTEXT_DEPTH = 10 };

static inline uint64_t instr_context_key(uint32_t shorter, uint32_t site) {
  return (uint64_t)shorter << 32 | site;
}

/* The plugin writes each site's number into the function's call frame information, just before the
 * call: DW_CFA_offset gives it as the offset of this scratch register, and DW_CFA_restore at once
 * takes that back. So it costs no instruction, means nothing to other unwinders, and is discarded
 * with its function. */
enum { INSTR_SITE_REGISTER = 2 };

/* ---- Figures ---- */

enum instr_figure {
  INSTR_FIGURE_BYTES,
  INSTR_FIGURE_RESIZED,    /* Blocks that were given to realloc. */
  INSTR_FIGURE_HANDED_ON,  /* Blocks that another thread freed. */
  INSTR_FIGURE_UNFOLLOWED, /* Blocks whose end is not known. */
  /* These have an amount too. */
  INSTR_FIGURE_SIZE,      /* Blocks, by the least size of their class. */
  INSTR_FIGURE_LIFETIME,  /* Blocks, by the least lifetime of their class. */
  INSTR_FIGURE_PEAK,      /* The amount is the most bytes that a run had live in the context, */
  INSTR_FIGURE_TOTAL_PEAK /* or in all contexts. The hits only keep the entry in its table. */
};

/* An amount below 65,536 is kept whole. A larger one could be a secret, so only its first five bits
 * are. Returns the number of bits that are dropped. */
static inline unsigned instr_amount_shift(uint64_t amount) {
  return amount >> 16 ? 64 - 5 - (unsigned)__builtin_clzll(amount) : 0;
}

/* The value of an entry of `figures`. */
static inline uint64_t instr_figure_key(uint32_t context, enum instr_figure figure,
                                        uint64_t amount) {
  unsigned shift = instr_amount_shift(amount);
  return (uint64_t)context << 32 | (uint64_t)figure << 24 | shift << 16 | amount >> shift;
}

static inline unsigned instr_figure_of(uint64_t key) {
  return key >> 24 & 0xff;
}

static inline uint64_t instr_amount_of(uint64_t key) {
  return (key & 0xffff) << (key >> 16 & 63);
}

/* ---- Calls of the runtime ---- */

/* Called after the allocation that took the countdown below 0. `heap` is already biased, and
 * `block` is NULL if the allocation failed. */
void __instr_sample_block(struct instr_heap *heap, void *block, uintptr_t size, uint32_t site,
                          struct instr_image *image);
/* The same for strdup and strndup, for which `size` is 0. */
void __instr_sample_string(struct instr_heap *heap, void *block, uintptr_t size, uint32_t site,
                           struct instr_image *image);

/* Counts the sampled blocks that are live, by address >> INSTR_FILTER_SHIFT, modulo its size. */
enum { INSTR_FILTER_SHIFT = 4, INSTR_FILTER_SIZE = 1 << 15 };
#define INSTR_HEAP_FILTER "__instr_heap_filter"

/* Called before a block is freed or resized, if its byte in the filter is not 0. */
void __instr_end_block(void *block, uintptr_t is_resized, struct instr_image *image);

#ifdef __cplusplus
}
#endif
#endif
