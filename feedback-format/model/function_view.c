#include "model/function_view.h"

#include "support/count.h"

#include <stdlib.h>

static bool publish_fixed_entries(fb_store *store, fb_record *record, bool in_place) {
  fb_entry *entries = in_place ? (fb_entry *)record->entries
                               : fb_arena_copy(&store->arena, record->entries,
                                               record->entry_count * sizeof *entries);
  for (uint32_t i = 0; entries && i < record->entry_count; i++)
    entries[i].count = record->counts[record->count_count + i];
  record->entries = entries;
  return entries != NULL;
}

static void publish_findings(const fb_findings *findings, fb_record *record) {
  record->flags |= findings->flags;
  if (!findings->entries.count)
    return;
  record->entries = findings->entries.entries;
  record->entry_count = (uint32_t)findings->entries.count;
}

static bool publish_sheet(fb_store *store, fb_sheet *sheet) {
  if (sheet->view.records)
    return true;
  const fb_table *layout = &sheet->layout->table;
  /* Nothing reads a layout's counts, so the sheet that owns it needs no copy just to set those. */
  bool in_place = sheet->original == sheet && !sheet->findings;
  fb_record *records = in_place ? (fb_record *)layout->records
                                : fb_arena_copy(&store->arena, layout->records,
                                                layout->record_count * sizeof *records);
  if (!records)
    return false;
  const uint64_t *cells = sheet->cells;
  for (uint32_t i = 0; i < layout->record_count; i++) {
    records[i].counts = cells;
    cells += fb_cell_count(&records[i]);
    if (records[i].entry_count && !publish_fixed_entries(store, &records[i], in_place))
      return false;
    if (sheet->findings)
      publish_findings(&sheet->findings[i], &records[i]);
  }
  sheet->view = *layout;
  sheet->view.records = records;
  return true;
}

static fb_sheet *sheet_or_blank(fb_store *store, const fb_function *function, fb_sheet *original) {
  if (!fb_sheet_in(function, original))
    original->blank = fb_store_new_sheet(store, original);
  return fb_sheet_in(function, original);
}

static bool publish_tables(fb_store *store, fb_function *function, const fb_function *original) {
  size_t count = fb_sheet_count(original);
  const fb_sheet **tables = (const fb_sheet **)fb_arena_array(&store->arena, count, sizeof(void *));
  if (!tables)
    return false;
  size_t next = 0;
  for (fb_sheet *own = original->sheets; own; own = own->next) {
    fb_sheet *sheet = function == original ? own : sheet_or_blank(store, function, own);
    if (!sheet || !publish_sheet(store, sheet))
      return false;
    tables[next++] = sheet;
  }
  function->tables = tables;
  function->table_count = count;
  return true;
}

static int by_stack(const void *left_item, const void *right_item) {
  const fb_function *left = *(const fb_function *const *)left_item;
  const fb_function *right = *(const fb_function *const *)right_item;
  for (size_t i = 0; i < left->depth && i < right->depth; i++) {
    int order = fb_compare_text(left->stack[i].caller, right->stack[i].caller);
    if (!order)
      order = fb_compare_numbers(left->stack[i].caller_checksum, right->stack[i].caller_checksum);
    if (!order)
      order = fb_compare_numbers(left->stack[i].call, right->stack[i].call);
    if (order)
      return order;
  }
  return fb_compare_numbers(left->depth, right->depth);
}

static void rank_entries(fb_function *function) {
  for (fb_sheet *sheet = function->sheets; sheet; sheet = sheet->next)
    for (uint32_t i = 0; sheet->findings && i < sheet->layout->table.record_count; i++)
      fb_entry_list_rank(&sheet->findings[i].entries);
}

static bool list_copies(fb_store *store, fb_function *function) {
  size_t count = 0;
  for (const fb_function *copy = function->next_copy; copy; copy = copy->next_copy)
    count++;
  function->copies = (const fb_function **)fb_arena_array(&store->arena, count, sizeof(void *));
  function->copy_count = 0;
  if (!function->copies)
    return false;
  for (fb_function *copy = function->next_copy; copy; copy = copy->next_copy) {
    /* An inlined copy whose sums were all negative has had them clamped to 0, and is left out. */
    if (!fb_function_ran(copy))
      continue;
    copy->identity = function->identity;
    rank_entries(copy);
    function->copies[function->copy_count++] = copy;
  }
  qsort((void *)function->copies, function->copy_count, sizeof(void *), by_stack);
  return true;
}

/* Open64 does not put a probe at the entry of every function, so a foreign function's invocations
 * may be unknown. */
static void mark_if_uncounted(fb_function *function) {
  uint32_t *flags = &function->identity.flags;
  if (!(*flags & FB_FUNCTION_FOREIGN))
    return;
  const fb_sheet *sheet = function->sheets;
  while (sheet && sheet->layout->table.kind != FB_INVOKE)
    sheet = sheet->next;
  bool is_known = sheet != NULL;
  for (; sheet && sheet->layout->table.kind == FB_INVOKE; sheet = sheet->next)
    for (uint32_t i = 0; i < sheet->layout->table.record_count; i++)
      is_known &= fb_count_is_known(&sheet->layout->table.records[i], 0);
  *flags = is_known ? *flags & ~(uint32_t)FB_FUNCTION_UNCOUNTED : *flags | FB_FUNCTION_UNCOUNTED;
}

bool fb_put_in_order(fb_store *store, fb_function *function) {
  if (function->copies)
    return true;
  mark_if_uncounted(function);
  rank_entries(function);
  return list_copies(store, function);
}

bool fb_publish(fb_store *store, fb_function *function) {
  if (function->tables)
    return true;
  if (!fb_put_in_order(store, function))
    return false;
  for (size_t i = 0; i < function->copy_count; i++)
    if (!publish_tables(store, (fb_function *)function->copies[i], function))
      return false;
  return publish_tables(store, function, function);
}

const fb_identity *fb_function_identity(const fb_function *function) {
  return &function->identity;
}

uint64_t fb_function_invocations(const fb_function *function) {
  return function->invocations;
}

int fb_function_phase(const fb_function *function) {
  return fb_identity_phase(&function->identity);
}

size_t fb_function_table_count(const fb_function *function) {
  return function->table_count;
}

const fb_table *fb_function_table(const fb_function *function, size_t index) {
  return index < function->table_count ? &function->tables[index]->view : NULL;
}

const fb_table *fb_function_find_table(const fb_function *function, fb_kind kind) {
  static const fb_table empty = {0};
  const fb_sheet *hottest = fb_hottest_sheet(function, kind);
  return hottest ? &hottest->view : &empty;
}

size_t fb_function_copy_count(const fb_function *function) {
  return function->copy_count;
}

const fb_function *fb_function_copy(const fb_function *function, size_t index) {
  return index < function->copy_count ? function->copies[index] : NULL;
}

const fb_frame *fb_function_stack(const fb_function *function, size_t *depth) {
  *depth = function->depth;
  return function->stack;
}
