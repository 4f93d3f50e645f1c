#include "model/cold_tables.h"

#include "abi/lean_abi.h"
#include "support/count.h"

/* The sum, over the function's tables of this kind, of their highest cells. */
static uint64_t highest_count(const fb_function *function, uint32_t kind) {
  uint64_t sum = 0;
  for (const fb_sheet *sheet = function->sheets; sheet; sheet = sheet->next) {
    uint64_t highest = 0;
    for (size_t i = 0; sheet->layout->table.kind == kind && i < sheet->layout->cell_count; i++)
      highest = sheet->cells[i] > highest ? sheet->cells[i] : highest;
    sum = fb_add_counts(sum, highest);
  }
  return sum;
}

/* These are the conditions of pass/transform/before_inlining.cpp. */
static bool is_worthwhile(const fb_function *function, uint32_t kind, uint64_t least) {
  switch (kind) {
  case FB_LOOP:
  case FB_TRIPS:
    return highest_count(function, FB_LOOP) >= least;
  case FB_PREDICTION:
  case FB_VALUE:
    return highest_count(function, FB_BLOCK) >= least;
  case FB_SAMPLE:
  case FB_STRIDE:
    return highest_count(function, FB_BLOCK) >= least || highest_count(function, kind) >= least;
  default:
    return true;
  }
}

/* Graphs of different builds need their fingerprints to be summed. */
static void drop_fingerprints(const fb_function *function) {
  const fb_sheet *only = NULL;
  for (const fb_sheet *sheet = function->sheets; sheet; sheet = sheet->next) {
    if (sheet->layout->table.kind == FB_BLOCK && only)
      return;
    only = sheet->layout->table.kind == FB_BLOCK ? sheet : only;
  }
  for (uint32_t i = 0; only && i < only->layout->table.record_count; i++)
    ((fb_record *)only->layout->table.records)[i].fingerprint = 0;
}

void fb_drop_cold_tables(fb_store *store, const fb_summary *summary) {
  uint64_t least = instr_least_worthwhile(instr_hot_count(summary));
  for (size_t i = 0; i < store->functions.capacity; i++) {
    fb_function *function = store->functions.slots[i].item;
    if (!function || function->identity.flags & (FB_FUNCTION_FOREIGN | FB_FUNCTION_HEAP))
      continue;
    for (fb_sheet *sheet = function->sheets, *next; sheet; sheet = next) {
      next = sheet->next;
      if (!is_worthwhile(function, sheet->layout->table.kind, least))
        fb_remove_table(function, sheet);
    }
    if (highest_count(function, FB_BLOCK) < least || function->identity.flags & FB_FUNCTION_LATE)
      drop_fingerprints(function);
  }
}
