#include "model/lean.h"

/* The plugin's kinds of table; see pass/support/matching_tables.h. */
enum { NAMELESS_TABLE = 64, NUMBERED_KEYS_TABLE = 65 };

static bool is_needless(const fb_sheet *sheet, bool function_ran) {
  switch (sheet->layout->table.kind) {
  case FB_BLOCK:
  case NUMBERED_KEYS_TABLE:
    return false;
  case NAMELESS_TABLE:
    return true;
  case FB_PREDICTION:
    return !fb_sheet_ran(sheet);
  default:
    return !function_ran;
  }
}

/* After an edit, the plugin looks for a block by its fingerprint only if it ends in a branch of the
 * source, which the fingerprint's lowest bit tells. */
static bool is_source_branch(const fb_record *block) {
  return block->entry_count == 2 && block->fingerprint & 1;
}

static void strip_records(fb_table *table, const char *file, bool function_ran) {
  fb_record *records = (fb_record *)table->records;
  for (fb_record *record = records; record != records + table->record_count; record++) {
    record->position = (fb_position){.file = file};
    record->line_count = 0;
    record->size = 0;
    if (table->kind == FB_BLOCK && !(function_ran && is_source_branch(record)))
      record->fingerprint = 0;
  }
}

static void make_lean(fb_function *function) {
  function->identity.flags |= FB_FUNCTION_LEAN;
  bool ran = fb_function_ran(function);
  for (fb_sheet *sheet = function->sheets, *next; sheet; sheet = next) {
    next = sheet->next;
    if (is_needless(sheet, ran))
      fb_drop_sheet(function, sheet);
    else
      strip_records(&sheet->layout->table, function->identity.position.file, ran);
  }
}

void fb_make_lean(fb_store *store, bool all) {
  for (size_t i = 0; i < store->functions.capacity; i++) {
    fb_function *function = store->functions.slots[i].item;
    if (function && !(function->identity.flags & (FB_FUNCTION_FOREIGN | FB_FUNCTION_HEAP)) &&
        (all || function->identity.flags & FB_FUNCTION_LEAN))
      make_lean(function);
  }
}
