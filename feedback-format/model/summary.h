/* The profile summary, with the cutoffs and the rounding of LLVM's ProfileSummaryBuilder. */
#ifndef FB_MODEL_SUMMARY_H
#define FB_MODEL_SUMMARY_H

#include "model/store.h"

/* Computes the summary. Its cutoffs are allocated in the store's arena. */
fb_problem fb_summarise(fb_store *store, fb_summary *summary);

/* The steps of that. These are gathered function by function, and start zeroed. */
typedef struct {
  fb_summary totals;
  fb_buffer counts;
} fb_block_counts;

void fb_count_blocks(fb_block_counts *blocks, const fb_function *function);
void fb_join_block_counts(fb_block_counts *blocks, const fb_block_counts *more);
fb_problem fb_summarise_blocks(fb_block_counts *blocks, fb_arena *arena, fb_summary *summary);
void fb_block_counts_free(fb_block_counts *blocks);

void fb_put_summary(fb_buffer *out, const fb_summary *summary);
fb_summary fb_get_summary(fb_cursor *cursor);

#endif
