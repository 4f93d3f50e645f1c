/* A table of release 0.2.0 has all its streams in one, and plainer codes for terms, paths and
 * fingerprints. */
#include "tally/module_decode.h"

#include "model/table_codec.h"
#include "tally/fingerprint_codec.h"

/* Slots, and the frames and records of each inlined copy, take memory without taking bytes in the
 * table. So a damaged table could claim any amount. This allowance limits that, and is far above
 * what the plugin's own tables need. */
enum { BASE_ALLOWANCE = 1 << 16, ALLOWANCE_PER_BYTE = 2048 };

typedef struct {
  fb_part_reader part;
  bool is_plain;
  const struct instr_tally_module *header;
  fb_decoded_module *module;
  uint64_t allowance;
  fb_buffer fingerprints;
  uint64_t last_function;
} decoder;

static fb_cursor *stream(decoder *in, unsigned number) {
  return fb_stream_from(&in->part, number);
}

static bool is_sound(const decoder *in) {
  return !fb_part_problem(&in->part);
}

static void spend(decoder *in, uint64_t amount) {
  if (amount > in->allowance)
    fb_refuse(stream(in, FB_STREAM_MAIN), "a module table describes far more than it holds");
  else
    in->allowance -= amount;
}

static uint32_t checked(fb_cursor *cursor, uint64_t number, uint64_t limit) {
  if (number < limit)
    return (uint32_t)number;
  fb_refuse(cursor, "a module table refers to a term or slot that does not exist");
  return 0;
}

static uint64_t get_step(fb_cursor *cursor, uint64_t *last) {
  return *last += (uint64_t)fb_get_signed(cursor);
}

/* `code` is twice the step, plus 1 for a sum. */
static uint64_t take_step(int64_t code, fb_term_steps *steps) {
  return steps->last[code & 1] += (uint64_t)((code - (code & 1)) / 2);
}

static uint32_t get_term(const decoder *in, fb_cursor *cursor, const fb_sums *sums,
                         fb_term_steps *steps) {
  if (in->is_plain)
    return checked(cursor, get_step(cursor, steps->last), fb_term_count(sums));
  int64_t code = fb_get_signed(cursor);
  return code ? checked(cursor, take_step(code - (code > 0), steps), fb_term_count(sums)) : 0;
}

static int32_t get_operand(fb_cursor *cursor, fb_term_steps *steps, uint64_t own_term) {
  int64_t code = fb_get_signed(cursor);
  uint64_t term = take_step((code - (code & 1)) / 2, steps);
  if (term < own_term)
    return code & 1 ? -(int32_t)term : (int32_t)term;
  fb_refuse(cursor, "a sum refers to a later term");
  return 0;
}

static fb_sums get_sums(decoder *in, fb_cursor *cursor) {
  fb_sums sums = {.input_count = fb_get_u32(stream(in, FB_STREAM_MAIN))};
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
  fb_term_steps steps = fb_start_steps(&sums);
  for (uint32_t i = 0; i < sums.sum_count; i++)
    for (uint32_t j = 0; j < counts[i]; j++)
      *operands++ = get_operand(cursor, &steps, UINT64_C(1) + sums.input_count + i);
  return sums;
}

static fb_decoded_table get_table(decoder *in, const fb_decoded_function *function) {
  unsigned group = in->is_plain ? 0 : fb_get_index(stream(in, FB_STREAM_MAIN), FB_GROUPS);
  fb_layout layout =
      fb_get_layout(stream(in, FB_STREAM_LAYOUTS + group), function->identity.position);
  fb_cursor *cursor = stream(in, FB_STREAM_TERMS + group);
  uint32_t *terms = fb_expect_items(cursor, layout.cell_count, sizeof *terms);
  fb_term_steps steps = fb_start_steps(&function->sums);
  for (size_t i = 0; terms && i < layout.cell_count; i++)
    terms[i] = get_term(in, cursor, &function->sums, &steps);
  return (fb_decoded_table){layout, terms};
}

/* A shape that was the usual one without the fingerprints stays so with them. */
static void add_fingerprints(decoder *in, fb_decoded_table *tables, uint32_t count) {
  fb_cursor *main = stream(in, FB_STREAM_MAIN);
  fb_table *bare = fb_arena_array(main->arena, count, sizeof *bare);
  if (!bare) {
    fb_refuse(main, fb_no_memory);
    return;
  }
  for (uint32_t i = 0; i < count; i++) {
    bare[i] = tables[i].layout.table;
    bare[i].shape = fb_usual_shape(&bare[i]);
  }
  fb_get_fingerprints(&in->part, &in->fingerprints, bare, count);
  for (uint32_t i = 0; i < count; i++)
    if (tables[i].layout.table.shape == bare[i].shape)
      tables[i].layout.table.shape = fb_usual_shape(&bare[i]);
}

static void get_function(decoder *in, fb_decoded_function *function) {
  fb_cursor *main = stream(in, FB_STREAM_MAIN);
  function->identity = fb_get_identity(stream(in, FB_STREAM_IDENTITIES));
  function->label_file = fb_get_string(stream(in, FB_STREAM_IDENTITIES));
  function->sums = get_sums(in, stream(in, FB_STREAM_FUNCTION_SUMS));
  function->invocations = fb_get_index(main, fb_term_count(&function->sums));
  function->weight = fb_term_count(&function->sums);
  fb_decoded_table *tables = fb_get_items(main, &function->table_count, sizeof *tables);
  function->tables = tables;
  for (uint32_t i = 0; i < function->table_count; i++) {
    tables[i] = get_table(in, function);
    function->weight += 1 + tables[i].layout.cell_count + tables[i].layout.table.record_count;
  }
  if (!in->is_plain)
    add_fingerprints(in, tables, function->table_count);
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
  fb_cursor *cursor = stream(in, FB_STREAM_RECORD_FEEDS);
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

static void get_plain_path(decoder *in, fb_body_copy *copy) {
  fb_cursor *cursor = stream(in, FB_STREAM_PATHS);
  copy->function = fb_get_index(cursor, in->module->function_count);
  fb_module_frame *stack = fb_get_items(cursor, &copy->depth, sizeof *stack);
  for (uint32_t i = 0; i < copy->depth; i++) {
    stack[i].function = fb_get_index(cursor, in->module->function_count);
    stack[i].call = fb_get_u32(cursor);
  }
  copy->stack = stack;
}

static uint32_t get_caller(decoder *in) {
  fb_cursor *cursor = stream(in, FB_STREAM_CALLERS);
  if (get_step(cursor, &in->last_function) >= in->module->function_count)
    fb_refuse(cursor, "a function's number is out of range");
  return (uint32_t)in->last_function;
}

/* `before` is the body's previous copy, or NULL. */
static void get_path(decoder *in, fb_body_copy *copy, const fb_body_copy *before) {
  fb_cursor *cursor = stream(in, FB_STREAM_PATHS);
  uint64_t shared = fb_path_length(before) - fb_get_index(cursor, fb_path_length(before) + 1);
  uint64_t length = shared + fb_get_u32(cursor);
  if (length % 2 == 0 || length > UINT32_MAX)
    fb_refuse(cursor, "an inlined copy's path has an impossible length");
  spend(in, length);
  if (!is_sound(in))
    return;
  copy->depth = (uint32_t)(length / 2);
  copy->stack = fb_arena_array(cursor->arena, copy->depth, sizeof *copy->stack);
  if (!copy->stack)
    fb_refuse(cursor, fb_no_memory);
  for (uint64_t i = 0; i < length && !cursor->problem; i++) {
    uint32_t *item = (uint32_t *)fb_path_item(copy, i);
    if (i < shared)
      *item = *fb_path_item(before, i);
    else
      *item = i % 2 ? fb_get_u32(cursor) : get_caller(in);
  }
}

static void get_slot_feeds(decoder *in, const fb_body *body, fb_body_copy *copy,
                           fb_term_steps *steps) {
  fb_cursor *slots = stream(in, FB_STREAM_SLOTS);
  fb_slot_feed *feeds = fb_get_items(slots, &copy->slot_feed_count, sizeof *feeds);
  uint32_t slot_count = in->module->functions[copy->function].sums.input_count;
  uint64_t last_slot = 0;
  if (in->is_plain)
    *steps = fb_start_steps(&body->sums);
  for (uint32_t i = 0; i < copy->slot_feed_count; i++) {
    feeds[i].slot = checked(slots, get_step(slots, &last_slot), slot_count);
    feeds[i].term = get_term(in, stream(in, FB_STREAM_FED_TERMS), &body->sums, steps);
  }
  copy->slot_feeds = feeds;
}

static void get_feeds(decoder *in, const fb_body *body, fb_body_copy *copy, fb_term_steps *steps) {
  const fb_decoded_function *function = &in->module->functions[copy->function];
  if (copy->depth)
    spend(in, function->weight);
  get_slot_feeds(in, body, copy, steps);
  fb_record_feed *feeds =
      fb_get_items(stream(in, FB_STREAM_RECORD_FEEDS), &copy->record_feed_count, sizeof *feeds);
  for (uint32_t i = 0; i < copy->record_feed_count; i++)
    get_record_feed(in, body, function, &feeds[i]);
  copy->record_feeds = feeds;
}

static void get_body(decoder *in, fb_body *body) {
  fb_cursor *main = stream(in, FB_STREAM_MAIN);
  body->first_counter = fb_get_u32(main);
  body->sums = get_sums(in, stream(in, FB_STREAM_BODY_SUMS));
  if ((uint64_t)body->first_counter + body->sums.input_count > in->header->counter_count)
    fb_refuse(main, "a module table refers to counters that do not exist");
  spend(in, body->sums.input_count);
  fb_body_copy *copies =
      fb_get_items(stream(in, FB_STREAM_PATHS), &body->copy_count, sizeof *copies);
  body->copies = copies;
  fb_term_steps steps = fb_start_steps(&body->sums);
  for (uint32_t i = 0; i < body->copy_count; i++) {
    if (in->is_plain)
      get_plain_path(in, &copies[i]);
    else
      get_path(in, &copies[i], i ? &copies[i - 1] : NULL);
    if (!is_sound(in))
      return;
    get_feeds(in, body, &copies[i], &steps);
  }
}

static fb_problem get_module(decoder *in) {
  fb_cursor *main = stream(in, FB_STREAM_MAIN);
  fb_decoded_module *module = in->module;
  module->source = fb_get_string(main);
  fb_decoded_function *functions = fb_get_items(main, &module->function_count, sizeof *functions);
  module->functions = functions;
  for (uint32_t i = 0; i < module->function_count && is_sound(in); i++)
    get_function(in, &functions[i]);
  if (!is_sound(in))
    return fb_part_problem(&in->part);
  fb_body *bodies = fb_get_items(main, &module->body_count, sizeof *bodies);
  module->bodies = bodies;
  for (uint32_t i = 0; i < module->body_count && is_sound(in); i++)
    get_body(in, &bodies[i]);
  return fb_end_part(&in->part);
}

fb_problem fb_module_decode(const struct instr_tally_module *header, const uint8_t *bytes,
                            fb_arena *arena, fb_string_pool *pool, fb_decoded_module *module) {
  decoder in = {.is_plain = !header->table_size || *bytes != FB_SPLIT_TABLE_MARK,
                .header = header,
                .module = module,
                .allowance = BASE_ALLOWANCE + (uint64_t)header->table_size * ALLOWANCE_PER_BYTE};
  size_t mark_size = !in.is_plain;
  fb_start_part(&in.part, (fb_part_form){in.is_plain ? 1 : FB_MODULE_STREAMS, FB_PACK_FAST},
                bytes + mark_size, header->table_size - mark_size, arena, pool);
  fb_problem problem = get_module(&in);
  fb_part_reader_free(&in.part);
  fb_buffer_free(&in.fingerprints);
  return problem;
}
