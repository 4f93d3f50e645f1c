#include "tally/module_decode.h"

#include "model/table_codec.h"
#include "support/compress.h"

/* Slots, and the records of each inlined copy, take memory without taking bytes in the table. So a
 * damaged table could claim any amount. This allowance limits that, and is far above what the
 * plugin's own tables need. */
enum { BASE_ALLOWANCE = 1 << 16, ALLOWANCE_PER_BYTE = 1024 };

typedef struct {
  fb_cursor cursor;
  const struct instr_tally_module *header;
  fb_decoded_module *module;
  uint64_t allowance;
} decoder;

static void spend(decoder *in, uint64_t amount) {
  if (amount > in->allowance)
    fb_refuse(&in->cursor, "a module table describes far more than it holds");
  else
    in->allowance -= amount;
}

static uint32_t get_step(fb_cursor *cursor, uint64_t *last, uint64_t limit) {
  *last += (uint64_t)fb_get_signed(cursor);
  if (*last < limit)
    return (uint32_t)*last;
  fb_refuse(cursor, "a module table refers to a term or slot that does not exist");
  return 0;
}

static int32_t get_operand(fb_cursor *cursor, uint64_t last[2], uint64_t own_term) {
  int64_t code = fb_get_signed(cursor);
  int64_t tag = code & 3;
  uint64_t *term = &last[tag / 2];
  *term += (uint64_t)((code - tag) / 4);
  if (*term < own_term)
    return tag & 1 ? -(int32_t)*term : (int32_t)*term;
  fb_refuse(cursor, "a sum refers to a later term");
  return 0;
}

static fb_sums get_sums(fb_cursor *cursor) {
  fb_sums sums = {.input_count = fb_get_u32(cursor)};
  uint32_t *counts = fb_get_items(cursor, &sums.sum_count, sizeof *counts);
  uint64_t total = 0;
  for (uint32_t i = 0; i < sums.sum_count; i++) {
    counts[i] = fb_get_u32(cursor);
    total += counts[i];
  }
  if (fb_term_count(&sums) > INT32_MAX)
    fb_refuse(cursor, "a module table has too many terms");
  int32_t *operands = fb_expect_items(cursor, total, sizeof *operands);
  if (!operands)
    return (fb_sums){0};
  sums.operand_counts = counts;
  sums.operands = operands;
  uint64_t last[2] = {0, sums.input_count};
  for (uint32_t i = 0; i < sums.sum_count; i++)
    for (uint32_t j = 0; j < counts[i]; j++)
      *operands++ = get_operand(cursor, last, UINT64_C(1) + sums.input_count + i);
  return sums;
}

static fb_decoded_table get_table(fb_cursor *cursor, const fb_decoded_function *function) {
  fb_layout layout = fb_get_layout(cursor, function->identity.position);
  uint32_t *terms = fb_expect_items(cursor, layout.cell_count, sizeof *terms);
  uint64_t last = 0;
  for (size_t i = 0; terms && i < layout.cell_count; i++)
    terms[i] = get_step(cursor, &last, fb_term_count(&function->sums));
  return (fb_decoded_table){layout, terms};
}

static void get_function(decoder *in, fb_decoded_function *function) {
  fb_cursor *cursor = &in->cursor;
  function->identity = fb_get_identity(cursor);
  function->label_file = fb_get_string(cursor);
  function->sums = get_sums(cursor);
  function->invocations = fb_get_index(cursor, fb_term_count(&function->sums));
  function->weight = fb_term_count(&function->sums);
  fb_decoded_table *tables = fb_get_items(cursor, &function->table_count, sizeof *tables);
  function->tables = tables;
  for (uint32_t i = 0; i < function->table_count; i++) {
    tables[i] = get_table(cursor, function);
    function->weight += 1 + tables[i].layout.cell_count + tables[i].layout.table.record_count;
  }
  spend(in, function->weight);
}

static uint64_t source_limit(const decoder *in, const fb_body *body, fb_feed_kind kind) {
  if (kind == FB_FEED_VALUE_TABLE)
    return in->header->value_table_count;
  if (kind == FB_FEED_TARGET_TABLE)
    return in->header->target_table_count;
  return fb_term_count(&body->sums);
}

static void get_record_feed(decoder *in, const fb_body *body, const fb_decoded_function *function,
                            fb_record_feed *feed) {
  fb_cursor *cursor = &in->cursor;
  feed->table = fb_get_index(cursor, function->table_count);
  if (cursor->problem)
    return;
  const fb_table *table = &function->tables[feed->table].layout.table;
  feed->record = fb_get_index(cursor, table->record_count);
  feed->kind = (fb_feed_kind)fb_get_index(cursor, FB_FEED_ESTIMATE + 1);
  feed->source = fb_get_index(cursor, source_limit(in, body, feed->kind));
  if (feed->kind == FB_FEED_CONSTANT)
    feed->constant = fb_get_entry(cursor);
  if (!cursor->problem && feed->kind != FB_FEED_ESTIMATE &&
      !fb_is_open(&table->records[feed->record]))
    fb_refuse(cursor, "a module table gives entries to a record that is not open");
}

static void get_stack(decoder *in, fb_body_copy *copy) {
  fb_module_frame *stack = fb_get_items(&in->cursor, &copy->depth, sizeof *stack);
  for (uint32_t i = 0; i < copy->depth; i++) {
    stack[i].function = fb_get_index(&in->cursor, in->module->function_count);
    stack[i].call = fb_get_u32(&in->cursor);
  }
  copy->stack = stack;
}

static void get_slot_feeds(fb_cursor *cursor, const fb_body *body, uint32_t slot_count,
                           fb_body_copy *copy) {
  fb_slot_feed *feeds = fb_get_items(cursor, &copy->slot_feed_count, sizeof *feeds);
  uint64_t last_slot = 0;
  uint64_t last_term = 0;
  for (uint32_t i = 0; i < copy->slot_feed_count; i++) {
    feeds[i].slot = get_step(cursor, &last_slot, slot_count);
    feeds[i].term = get_step(cursor, &last_term, fb_term_count(&body->sums));
  }
  copy->slot_feeds = feeds;
}

static void get_copy(decoder *in, const fb_body *body, fb_body_copy *copy) {
  fb_cursor *cursor = &in->cursor;
  copy->function = fb_get_index(cursor, in->module->function_count);
  if (cursor->problem)
    return;
  const fb_decoded_function *function = &in->module->functions[copy->function];
  get_stack(in, copy);
  if (copy->depth)
    spend(in, function->weight);
  get_slot_feeds(cursor, body, function->sums.input_count, copy);
  fb_record_feed *feeds = fb_get_items(cursor, &copy->record_feed_count, sizeof *feeds);
  for (uint32_t i = 0; i < copy->record_feed_count; i++)
    get_record_feed(in, body, function, &feeds[i]);
  copy->record_feeds = feeds;
}

static void get_body(decoder *in, fb_body *body) {
  fb_cursor *cursor = &in->cursor;
  body->first_counter = fb_get_u32(cursor);
  body->sums = get_sums(cursor);
  if ((uint64_t)body->first_counter + body->sums.input_count > in->header->counter_count)
    fb_refuse(cursor, "a module table refers to counters that do not exist");
  spend(in, body->sums.input_count);
  fb_body_copy *copies = fb_get_items(cursor, &body->copy_count, sizeof *copies);
  for (uint32_t i = 0; i < body->copy_count; i++)
    get_copy(in, body, &copies[i]);
  body->copies = copies;
}

static fb_problem get_module(decoder *in) {
  fb_cursor *cursor = &in->cursor;
  fb_decoded_module *module = in->module;
  module->source = fb_get_string(cursor);
  fb_decoded_function *functions = fb_get_items(cursor, &module->function_count, sizeof *functions);
  module->functions = functions;
  for (uint32_t i = 0; i < module->function_count && !cursor->problem; i++)
    get_function(in, &functions[i]);
  fb_body *bodies = fb_get_items(cursor, &module->body_count, sizeof *bodies);
  module->bodies = bodies;
  for (uint32_t i = 0; i < module->body_count && !cursor->problem; i++)
    get_body(in, &bodies[i]);
  return fb_cursor_finish(cursor);
}

fb_problem fb_module_decode(const struct instr_tally_module *header, const uint8_t *bytes,
                            fb_arena *arena, fb_string_pool *pool, fb_decoded_module *module) {
  fb_buffer raw = {0};
  fb_problem problem = fb_unpack(bytes, header->table_size, &raw);
  if (!problem) {
    decoder in = {fb_start_decoding(&raw, arena, pool), header, module,
                  BASE_ALLOWANCE + (uint64_t)header->table_size * ALLOWANCE_PER_BYTE};
    problem = get_module(&in);
  }
  fb_buffer_free(&raw);
  return problem;
}
