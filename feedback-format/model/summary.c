#include "model/summary.h"

#include "support/count.h"

enum { WHOLE = 1000000 };

static const uint32_t shares[] = {10000,  100000, 200000, 300000, 400000, 500000, 600000, 700000,
                                  800000, 900000, 950000, 990000, 999000, 999900, 999990, 999999};
enum { SHARE_COUNT = sizeof shares / sizeof *shares };

static void add_totals(fb_summary *totals, const fb_summary *more) {
  totals->function_count += more->function_count;
  totals->block_count += more->block_count;
  totals->total_count = fb_add_counts(totals->total_count, more->total_count);
  if (more->max_block_count > totals->max_block_count)
    totals->max_block_count = more->max_block_count;
  if (more->max_invocations > totals->max_invocations)
    totals->max_invocations = more->max_invocations;
}

/* Blocks that never ran cannot reach any cutoff, so `counts` gets only the others. */
void fb_count_blocks(fb_block_counts *blocks, const fb_function *function) {
  if (function->identity.flags & FB_NOT_ORDINARY)
    return;
  add_totals(&blocks->totals,
             &(fb_summary){.function_count = 1, .max_invocations = function->invocations});
  const fb_sheet *sheet = fb_hottest_sheet(function, FB_BLOCK);
  if (!sheet)
    return;
  const fb_table *table = &sheet->layout->table;
  const uint64_t *count = sheet->cells;
  for (uint32_t i = 0; i < table->record_count; count += fb_cell_count(&table->records[i++])) {
    add_totals(&blocks->totals,
               &(fb_summary){.block_count = 1, .total_count = *count, .max_block_count = *count});
    if (*count)
      fb_put_fixed(&blocks->counts, *count);
  }
}

void fb_join_block_counts(fb_block_counts *blocks, const fb_block_counts *more) {
  add_totals(&blocks->totals, &more->totals);
  fb_put_buffer(&blocks->counts, &more->counts);
}

void fb_block_counts_free(fb_block_counts *blocks) {
  fb_buffer_free(&blocks->counts);
  blocks->totals = (fb_summary){0};
}

/* `counts` rise. */
static void find_cutoffs(const uint64_t *counts, size_t count, uint64_t total, fb_cutoff *cutoffs) {
  size_t left = count;
  uint64_t sum = 0;
  uint64_t least = 0;
  for (size_t i = 0; i < SHARE_COUNT; i++) {
    uint64_t wanted = total / WHOLE * shares[i] + total % WHOLE * shares[i] / WHOLE;
    /* Blocks with equal counts are taken together. */
    while (left && (sum < wanted || counts[left - 1] == least)) {
      least = counts[--left];
      sum = fb_add_counts(sum, least);
    }
    cutoffs[i] = (fb_cutoff){shares[i], least, count - left};
  }
}

fb_problem fb_summarise_blocks(fb_block_counts *blocks, fb_arena *arena, fb_summary *summary) {
  fb_cutoff *cutoffs = fb_arena_array(arena, SHARE_COUNT, sizeof *cutoffs);
  fb_sort_words(&blocks->counts);
  if (blocks->counts.failed || !cutoffs)
    return fb_no_memory;
  *summary = blocks->totals;
  summary->cutoff_count = SHARE_COUNT;
  summary->cutoffs = cutoffs;
  find_cutoffs((const uint64_t *)blocks->counts.bytes, blocks->counts.size / sizeof(uint64_t),
               summary->total_count, cutoffs);
  return NULL;
}

fb_problem fb_summarise(fb_store *store, fb_summary *summary) {
  fb_block_counts blocks = {0};
  for (size_t i = 0; i < store->functions.capacity; i++)
    if (store->functions.slots[i].item)
      fb_count_blocks(&blocks, store->functions.slots[i].item);
  fb_problem problem = fb_summarise_blocks(&blocks, &store->arena, summary);
  fb_block_counts_free(&blocks);
  return problem;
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
