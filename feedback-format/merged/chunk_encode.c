#include "merged/chunk_encode.h"

#include "model/table_codec.h"

static uint32_t open_entry_count(const fb_record *record) {
  return fb_is_open(record) ? record->entry_count : 0;
}

static void put_findings(fb_encoder *encoder, const fb_sheet *sheet, uint32_t index) {
  const fb_record *record = &sheet->view.records[index];
  fb_put_number(&encoder->body, fb_gained_flags(sheet, index));
  fb_put_number(&encoder->body, open_entry_count(record));
  for (uint32_t i = 0; i < open_entry_count(record); i++) {
    fb_put_entry(encoder, &record->entries[i]);
    fb_put_number(&encoder->body, record->entries[i].count);
  }
}

static void put_sheet(fb_encoder *encoder, const fb_sheet *sheet) {
  bool ran = fb_sheet_ran(sheet);
  fb_put_number(&encoder->body, ran);
  if (!ran)
    return;

  for (size_t i = 0; i < sheet->layout->cell_count; i++)
    fb_put_number(&encoder->body, sheet->cells[i]);

  uint32_t record_count = sheet->findings ? sheet->view.record_count : 0;
  uint32_t finding_count = 0;
  for (uint32_t i = 0; i < record_count; i++)
    finding_count += fb_has_findings(sheet, i);
  fb_put_number(&encoder->body, finding_count);
  for (uint32_t i = 0, next = 0; i < record_count; i++) {
    if (!fb_has_findings(sheet, i))
      continue;
    fb_put_number(&encoder->body, i - next);
    put_findings(encoder, sheet, i);
    next = i + 1;
  }
}

static void put_counts(fb_encoder *encoder, const fb_function *function) {
  fb_put_number(&encoder->body, function->invocations);
  for (size_t i = 0; i < function->table_count; i++)
    put_sheet(encoder, function->tables[i]);
}

static void put_copies(fb_encoder *encoder, const fb_function *function) {
  fb_put_number(&encoder->body, function->copy_count);
  for (size_t i = 0; i < function->copy_count; i++) {
    const fb_function *copy = function->copies[i];
    fb_put_number(&encoder->body, copy->depth);
    for (size_t j = 0; j < copy->depth; j++) {
      fb_put_string(encoder, copy->stack[j].caller);
      fb_put_fixed(&encoder->body, copy->stack[j].caller_checksum);
      fb_put_number(&encoder->body, copy->stack[j].call);
    }
    put_counts(encoder, copy);
  }
}

void fb_encode_chunk(const fb_function *const *functions, size_t count,
                     fb_encoder parts[FB_PARTS]) {
  fb_encoder *layouts = &parts[FB_PART_LAYOUTS];
  fb_put_number(&layouts->body, count);
  for (size_t i = 0; i < count; i++)
    fb_put_identity(layouts, &functions[i]->identity);
  for (size_t i = 0; i < count; i++) {
    const fb_function *function = functions[i];
    fb_put_number(&layouts->body, function->table_count);
    for (size_t j = 0; j < function->table_count; j++)
      fb_put_layout(layouts, &function->tables[j]->layout->table, function->identity.position);
    put_counts(&parts[FB_PART_COUNTS], function);
    put_copies(&parts[FB_PART_COPIES], function);
  }
}
