/* What the optimising build needs of feedback, and so what a lean file must keep. */
#ifndef INSTR_ABI_LEAN_ABI_H
#define INSTR_ABI_LEAN_ABI_H

#include "abi/allocator_abi.h"

#include <instr/feedback.h>

/* A lean function keeps only these bits of its checksum and its `unit`. */
enum { INSTR_LEAN_HASH_BYTES = 3, INSTR_LEAN_HASH_MASK = (1 << 8 * INSTR_LEAN_HASH_BYTES) - 1 };

/* It keeps these bits of its blocks' shape, and of the fingerprint of each block that has a choice.
 */
enum { INSTR_LEAN_BLOCK_MASK = 0xff };

/* A flag of a branch record whose counts may be those of no block's edges, as for a select. A lean
 * function keeps only such branches, and has each one's index among all as its `size`. */
enum { INSTR_RECORD_SELECT = 64 };

/* In millionths. LLVM calls hot the basic blocks that make up this share of all executions. */
enum { INSTR_HOT_SHARE = 990000 };

/* The count of the coldest of them. */
static inline uint64_t instr_hot_count(const fb_summary *summary) {
  for (size_t i = 0; i < summary->cutoff_count; i++)
    if (summary->cutoffs[i].share >= INSTR_HOT_SHARE)
      return summary->cutoffs[i].min_count;
  return UINT64_MAX;
}

/* A site that ran fewer times than this gives too little evidence for a transformation. */
enum { INSTR_LEAST_EVIDENCE = 50 };

/* A transformation, or a clone for one calling context, must affect this many executions. */
static inline uint64_t instr_least_worthwhile(uint64_t hot_count) {
  return hot_count / 8 > INSTR_LEAST_EVIDENCE ? hot_count / 8 : (uint64_t)INSTR_LEAST_EVIDENCE;
}

static inline double instr_total(const uint64_t *counts, size_t count) {
  double sum = 0;
  for (size_t i = 0; i < count; i++)
    sum += (double)counts[i];
  return sum;
}

/* Returns how many of an inlined copy's executions of one decision went differently from what the
 * whole function's counts predict. That is the total variation distance between the two, times the
 * copy's count. A small distance would not change the generated code, and gives 0. */
static inline double instr_surprise(const uint64_t *part, const uint64_t *whole, size_t ways) {
  const double least_distance = 0.15;
  const double part_sum = instr_total(part, ways);
  const double whole_sum = instr_total(whole, ways);
  const double scale = whole_sum > 0 ? part_sum / whole_sum : 0;
  double moved = 0;
  for (size_t i = 0; i < ways; i++)
    moved += __builtin_fabs((double)part[i] - (double)whole[i] * scale) / 2;
  return moved >= least_distance * part_sum ? moved : 0;
}

/* The link counts the calls of these functions, to choose an allocator. They are shell patterns.
 * glibc's regexec usually allocates, and the last two are how std::string does inside libstdc++. */
#define INSTR_ALLOCATING_FUNCTIONS                                                                 \
  "malloc calloc realloc reallocarray strdup strndup asprintf vasprintf regexec _Zn[wa]m "         \
  "_Zn[wa]mRKSt9nothrow_t _ZNSt*9_M_createERmm _ZNSt*9_M_mutateEmm*"

/* The link adds up the peaks of these contexts, to decide on huge pages. */
static inline bool instr_has_large_blocks(const fb_heap_context *context) {
  return context->bytes / INSTR_LARGEST_SMALL > context->blocks;
}

/* The plugin's own kinds of table; see pass/support/matching_tables.h. */
enum { INSTR_NAMELESS_TABLE = 64, INSTR_NUMBERED_KEYS_TABLE = 65 };

#endif
