#include "model/summary.h"

#include "support/count.h"

#include <stdlib.h>

enum { WHOLE = 1000000 };

static const uint32_t shares[] = {10000,  100000, 200000, 300000, 400000, 500000, 600000, 700000,
                                  800000, 900000, 950000, 990000, 999000, 999900, 999990, 999999};
enum { SHARE_COUNT = sizeof shares / sizeof *shares };

/* Blocks that never ran cannot reach any cutoff, so `counts` gets only the others. */
static void add_function(fb_summary *summary, const fb_function *function, fb_buffer *counts) {
  if (function->identity.flags & FB_NOT_ORDINARY)
    return;
  summary->function_count++;
  if (function->invocations > summary->max_invocations)
    summary->max_invocations = function->invocations;
  const fb_sheet *blocks = fb_hottest_sheet(function, FB_BLOCK);
  if (!blocks)
    return;
  const fb_table *table = &blocks->layout->table;
  const uint64_t *count = blocks->cells;
  summary->block_count += table->record_count;
  for (uint32_t i = 0; i < table->record_count; count += fb_cell_count(&table->records[i++])) {
    summary->total_count = fb_add_counts(summary->total_count, *count);
    if (*count > summary->max_block_count)
      summary->max_block_count = *count;
    if (*count)
      fb_put_fixed(counts, *count);
  }
}

static int falling(const void *left, const void *right) {
  return fb_compare_numbers(*(const uint64_t *)right, *(const uint64_t *)left);
}

static void find_cutoffs(uint64_t *counts, size_t count, uint64_t total, fb_cutoff *cutoffs) {
  if (count)
    qsort(counts, count, sizeof *counts, falling);
  size_t taken = 0;
  uint64_t sum = 0;
  uint64_t least = 0;
  for (size_t i = 0; i < SHARE_COUNT; i++) {
    uint64_t wanted = total / WHOLE * shares[i] + total % WHOLE * shares[i] / WHOLE;
    /* Blocks with equal counts are taken together. */
    while (taken < count && (sum < wanted || counts[taken] == least)) {
      least = counts[taken++];
      sum = fb_add_counts(sum, least);
    }
    cutoffs[i] = (fb_cutoff){shares[i], least, taken};
  }
}

fb_problem fb_summarise(fb_store *store, fb_summary *summary) {
  fb_cutoff *cutoffs = fb_arena_array(&store->arena, SHARE_COUNT, sizeof *cutoffs);
  *summary = (fb_summary){.cutoff_count = SHARE_COUNT, .cutoffs = cutoffs};
  fb_buffer counts = {0};
  for (size_t i = 0; i < store->functions.capacity; i++)
    if (store->functions.slots[i].item)
      add_function(summary, store->functions.slots[i].item, &counts);
  bool failed = counts.failed || !cutoffs;
  if (!failed)
    find_cutoffs((uint64_t *)counts.bytes, counts.size / sizeof(uint64_t), summary->total_count,
                 cutoffs);
  fb_buffer_free(&counts);
  return failed ? fb_no_memory : NULL;
}

void fb_put_summary(fb_buffer *out, const fb_summary *summary) {
  fb_put_number(out, summary->function_count);
  fb_put_number(out, summary->block_count);
  fb_put_number(out, summary->total_count);
  fb_put_number(out, summary->max_block_count);
  fb_put_number(out, summary->max_invocations);
  fb_put_number(out, summary->cutoff_count);
  for (size_t i = 0; i < summary->cutoff_count; i++) {
    fb_put_number(out, summary->cutoffs[i].share);
    fb_put_number(out, summary->cutoffs[i].min_count);
    fb_put_number(out, summary->cutoffs[i].block_count);
  }
}

static bool follows(const fb_cutoff *cutoff, const fb_cutoff *before) {
  /* A share of a tiny total can round to zero blocks, and the minimum count then means nothing. */
  return cutoff->share > before->share && cutoff->block_count >= before->block_count &&
         (cutoff->min_count <= before->min_count || !before->block_count);
}

fb_summary fb_get_summary(fb_cursor *cursor) {
  fb_summary summary = {.function_count = fb_get_number(cursor)};
  summary.block_count = fb_get_number(cursor);
  summary.total_count = fb_get_number(cursor);
  summary.max_block_count = fb_get_number(cursor);
  summary.max_invocations = fb_get_number(cursor);
  uint32_t count = 0;
  fb_cutoff *cutoffs = fb_get_items(cursor, &count, sizeof *cutoffs);
  for (uint32_t i = 0; i < count; i++) {
    cutoffs[i].share = fb_get_index(cursor, WHOLE);
    cutoffs[i].min_count = fb_get_number(cursor);
    cutoffs[i].block_count = fb_get_number(cursor);
    if (i && !follows(&cutoffs[i], &cutoffs[i - 1]))
      fb_refuse(cursor, "the summary's cutoffs are out of order");
  }
  /* LLVM aborts if it is asked for a share beyond the last cutoff. */
  if (!count || cutoffs[count - 1].share != shares[SHARE_COUNT - 1])
    fb_refuse(cursor, "the summary lacks its last cutoff");
  summary.cutoff_count = count;
  summary.cutoffs = cutoffs;
  return summary;
}
