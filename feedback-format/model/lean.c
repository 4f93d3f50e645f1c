/* Shortening a function's hashes changes its identity. So each function is added afresh, and those
 * that were lean in one input and not in another become one. */
#include "model/lean.h"

#include "abi/lean_abi.h"
#include "model/cold_copies.h"
#include "model/cold_tables.h"
#include "model/function_view.h"
#include "model/heap.h"
#include "model/summary.h"
#include "support/count.h"
#include "support/patterns.h"

#include <stdlib.h>

enum { KEPT_WHOLE = FB_FUNCTION_FOREIGN | FB_FUNCTION_HEAP };

static bool allocates(const fb_record *call) {
  return fb_is_among(call->name, INSTR_ALLOCATING_FUNCTIONS);
}

static bool has_allocated(const fb_sheet *calls) {
  const fb_table *table = &calls->layout->table;
  for (size_t i = 0; i < table->record_count; i++)
    if (calls->cells[i * FB_CALL_COUNTS + FB_ENTRY] && allocates(&table->records[i]))
      return true;
  return false;
}

static bool is_needed(const fb_sheet *sheet, const fb_function *function, bool function_ran) {
  uint32_t kind = sheet->layout->table.kind;
  if (function->identity.flags & FB_FUNCTION_HEAP)
    return kind == FB_HEAP_FIGURES;
  if (function->identity.flags & FB_FUNCTION_FOREIGN || kind == INSTR_NUMBERED_KEYS_TABLE)
    return true;
  switch (kind) {
  case FB_BLOCK:
    return function_ran;
  case FB_CALL:
    return has_allocated(sheet);
  case FB_BRANCH:
  case FB_LOOP:
  case FB_ICALL:
  case FB_VALUE:
  case FB_STRIDE:
  case FB_PREDICTION:
  case FB_TRIPS:
  case FB_SAMPLE:
    return fb_sheet_ran(sheet);
  default:
    return false;
  }
}

static bool keeps_record(const fb_function *function, const fb_table *table, uint32_t index) {
  if (function->identity.flags & KEPT_WHOLE)
    return true;
  if (table->kind == FB_BRANCH)
    return table->records[index].flags & INSTR_RECORD_SELECT;
  return table->kind != FB_CALL || allocates(&table->records[index]);
}

/* `index` is the record's in a full function. */
static void shorten_keys(fb_table *table, fb_record *record, uint32_t index) {
  bool has_choice = table->kind == FB_BLOCK && record->entry_count > 1;
  record->fingerprint &= has_choice ? INSTR_LEAN_BLOCK_MASK : 0;
  record->size = table->kind == FB_BRANCH ? index : 0;
  table->shape += record->size;
}

/* Returns the lean function's counterpart of `sheet`, in *out. That is NULL if no record is left.
 */
static bool add_layout(fb_store *store, fb_function *lean, const fb_sheet *sheet, bool was_lean,
                       fb_sheet **out) {
  const fb_table *table = &sheet->layout->table;
  fb_record *records = calloc(table->record_count + 1, sizeof *records);
  if (!records)
    return false;
  bool has_keys = lean->identity.flags & KEPT_WHOLE || table->kind == INSTR_NUMBERED_KEYS_TABLE;
  fb_layout layout = {.table = {table->kind, 0, 0, records}};
  if (lean->identity.flags & KEPT_WHOLE)
    layout.table.shape = table->shape;
  else if (has_keys || table->kind == FB_BLOCK)
    layout.table.shape = table->shape & (has_keys ? INSTR_LEAN_HASH_MASK : INSTR_LEAN_BLOCK_MASK);
  for (uint32_t i = 0; i < table->record_count; i++) {
    if (!keeps_record(lean, table, i))
      continue;
    fb_record *record = &records[layout.table.record_count++];
    *record = table->records[i];
    record->position = lean->identity.position;
    record->line_count = 0;
    if (!has_keys)
      shorten_keys(&layout.table, record, was_lean ? record->size : i);
    layout.cell_count += fb_cell_count(record);
  }
  *out = layout.table.record_count ? fb_store_sheet(store, lean, &layout) : NULL;
  free(records);
  return *out || !layout.table.record_count;
}

static bool add_findings(fb_store *store, fb_sheet *sheet, uint32_t record,
                         const fb_findings *from) {
  fb_findings *findings = fb_store_findings(store, sheet, record);
  if (!findings)
    return false;
  findings->flags |= from->flags;
  for (size_t i = 0; i < from->entries.count; i++)
    if (!fb_entry_list_add(&findings->entries, &from->entries.entries[i]))
      return false;
  return true;
}

static bool add_counts(fb_store *store, const fb_function *lean, fb_sheet *sheet,
                       const fb_sheet *from) {
  const fb_table *table = &from->layout->table;
  const uint64_t *cells = from->cells;
  uint64_t *sums = sheet->cells;
  for (uint32_t i = 0, kept = 0; i < table->record_count;
       cells += fb_cell_count(&table->records[i++])) {
    if (!keeps_record(lean, table, i))
      continue;
    for (size_t j = 0; j < fb_cell_count(&table->records[i]); j++, sums++)
      *sums = fb_add_counts(*sums, cells[j]);
    if (fb_has_findings(from, i) && !add_findings(store, sheet, kept, &from->findings[i]))
      return false;
    kept++;
  }
  return true;
}

/* Returns the lean counterpart of `from`, which is a function or one of its inlined copies. */
static fb_function *counterpart(fb_store *store, fb_function *lean, const fb_function *from) {
  if (!from->original)
    return lean;
  fb_frame *stack = calloc(from->depth, sizeof *stack);
  for (size_t i = 0; stack && i < from->depth; i++) {
    stack[i] = from->stack[i];
    stack[i].caller_checksum &= INSTR_LEAN_HASH_MASK;
  }
  fb_function *copy = stack ? fb_store_copy(store, lean, stack, from->depth) : NULL;
  free(stack);
  return copy;
}

static bool add_table(fb_store *store, fb_function *lean, const fb_function *function,
                      const fb_sheet *table) {
  fb_sheet *original = NULL;
  if (!add_layout(store, lean, table, function->identity.flags & FB_FUNCTION_LEAN, &original))
    return false;
  for (const fb_function *from = function; original && from;
       from = table->layout->table.kind == FB_CALL ? NULL : from->next_copy) {
    const fb_sheet *counts = fb_sheet_in(from, table);
    if (!counts)
      continue;
    fb_function *target = counterpart(store, lean, from);
    fb_sheet *sheet = target ? fb_store_sheet_like(store, target, original) : NULL;
    if (!sheet || !add_counts(store, lean, sheet, counts))
      return false;
  }
  return true;
}

/* Only the order of numbered functions goes by their lines. */
static fb_identity lean_identity(const fb_function *function) {
  fb_identity identity = function->identity;
  identity.flags |= FB_FUNCTION_LEAN;
  identity.position.column = 0;
  if (!fb_hottest_sheet(function, (fb_kind)INSTR_NUMBERED_KEYS_TABLE))
    identity.position.line = 0;
  if (!(identity.flags & KEPT_WHOLE)) {
    identity.checksum &= INSTR_LEAN_HASH_MASK;
    identity.unit &= INSTR_LEAN_HASH_MASK;
  }
  return identity;
}

/* Of the heap, the link needs the totals, and the contexts whose blocks are large on average. */
static bool weigh_heap_part(fb_store *store, fb_function *part, bool *is_kept) {
  fb_heap heap = {0};
  const fb_function *parts[] = {part};
  if (!fb_publish(store, part) || !fb_view_heap(&store->arena, parts, 1, &heap))
    return false;
  *is_kept = !heap.context_count || instr_has_large_blocks(heap.contexts);
  return true;
}

static bool add_function(fb_store *store, fb_function *function) {
  bool is_kept = !(function->identity.flags & FB_FUNCTION_REGIONS);
  if (function->identity.flags & FB_FUNCTION_HEAP && !weigh_heap_part(store, function, &is_kept))
    return false;
  if (!is_kept)
    return true;
  fb_identity identity = lean_identity(function);
  fb_function *lean = fb_store_function(store, &identity);
  if (!lean)
    return false;
  lean->first_run = fb_earlier_stamp(lean->first_run, function->first_run);
  for (const fb_function *from = function; from; from = from->next_copy) {
    fb_function *target = counterpart(store, lean, from);
    if (!target)
      return false;
    target->invocations = fb_add_counts(target->invocations, from->invocations);
  }
  const fb_sheet *blocks = fb_hottest_sheet(function, FB_BLOCK);
  bool ran = function->invocations || (blocks && fb_sheet_ran(blocks));
  for (const fb_sheet *sheet = function->sheets; sheet; sheet = sheet->next)
    if (is_needed(sheet, function, ran) && !add_table(store, lean, function, sheet))
      return false;
  return true;
}

fb_problem fb_make_lean(fb_store *store, fb_summary *summary) {
  fb_store full = {.functions = store->functions, .copies = store->copies};
  store->functions = store->copies = (fb_set){0};
  store->is_lean = true;
  bool added = true;
  for (size_t i = 0; added && i < full.functions.capacity; i++)
    added = !full.functions.slots[i].item || add_function(store, full.functions.slots[i].item);
  fb_store_free(&full);
  fb_problem problem = added ? fb_summarise(store, summary) : fb_no_memory;
  if (problem)
    return problem;
  fb_drop_cold_tables(store, summary);
  return fb_drop_cold_copies(store, summary);
}
