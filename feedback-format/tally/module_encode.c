/* Writes a module table. The numbers of terms and slots mostly rise in small steps, so they are
 * written as differences, which take one byte and compress well. */
#include "tally/module_table.h"

#include "model/table_codec.h"
#include "support/checksum.h"
#include "tally/fingerprint_codec.h"

#include <stdlib.h>

static void put_step(fb_buffer *out, uint64_t number, uint64_t *last) {
  fb_put_signed(out, (int64_t)(number - *last));
  *last = number;
}

/* Returns twice the step, plus 1 for a sum. */
static int64_t step_to(uint64_t term, const fb_sums *sums, fb_term_steps *steps) {
  bool is_sum = term > sums->input_count;
  uint64_t step = term - steps->last[is_sum];
  steps->last[is_sum] = term;
  return (int64_t)(2 * step + is_sum);
}

/* The code 0 is kept for the term 0, which is frequent, and takes no step. */
static void put_term(fb_buffer *out, uint64_t term, const fb_sums *sums, fb_term_steps *steps) {
  int64_t code = term ? step_to(term, sums, steps) : 0;
  fb_put_signed(out, code + (term && code >= 0));
}

static void put_sums(fb_buffer *counts, fb_buffer *operands, const fb_sums *sums) {
  fb_put_number(counts, sums->input_count);
  fb_put_number(operands, sums->sum_count);
  for (uint32_t i = 0; i < sums->sum_count; i++)
    fb_put_number(operands, sums->operand_counts[i]);
  fb_term_steps steps = fb_start_steps(sums);
  const int32_t *operand = sums->operands;
  for (uint32_t i = 0; i < sums->sum_count; i++)
    for (uint32_t j = 0; j < sums->operand_counts[i]; j++, operand++)
      fb_put_signed(operands, 2 * step_to((uint64_t)abs(*operand), sums, &steps) + (*operand < 0));
}

static void put_terms(fb_buffer *out, const fb_table *table, const fb_sums *sums) {
  fb_term_steps steps = fb_start_steps(sums);
  for (uint32_t i = 0; i < table->record_count; i++) {
    const fb_record *record = &table->records[i];
    for (uint32_t j = 0; j < record->count_count; j++)
      put_term(out, record->counts[j], sums, &steps);
    for (uint32_t j = 0; j < fb_fixed_entry_count(record); j++)
      put_term(out, record->entries[j].count, sums, &steps);
  }
}

/* The fingerprints are written apart. A usual shape stays the usual one without them. */
static void put_bare_layout(fb_encoder *encoder, const fb_table *table, fb_position origin) {
  fb_record *records = calloc((size_t)table->record_count + 1, sizeof *records);
  encoder->body.failed |= !records;
  if (!records)
    return;
  for (uint32_t i = 0; i < table->record_count; i++) {
    records[i] = table->records[i];
    records[i].fingerprint = 0;
  }
  fb_table bare = {table->kind, table->record_count, table->shape, records};
  if (table->shape == fb_usual_shape(table))
    bare.shape = fb_usual_shape(&bare);
  fb_put_layout(encoder, &bare, origin);
  free(records);
}

static void put_function(fb_part_writer *out, const fb_source_function *function) {
  fb_swap_stream(out, FB_STREAM_IDENTITIES);
  fb_put_identity(&out->encoder, &function->identity);
  fb_put_string(&out->encoder, function->label_file);
  fb_swap_stream(out, FB_STREAM_IDENTITIES);
  fb_buffer *main = &out->encoder.body;
  put_sums(main, fb_stream_to(out, FB_STREAM_FUNCTION_SUMS), &function->sums);
  fb_put_number(main, function->invocations);
  fb_put_number(main, function->table_count);
  for (uint32_t i = 0; i < function->table_count; i++) {
    const fb_table *table = &function->tables[i];
    unsigned group = fb_group_of(table->kind);
    fb_put_number(main, group);
    fb_swap_stream(out, FB_STREAM_LAYOUTS + group);
    put_bare_layout(&out->encoder, table, function->identity.position);
    fb_swap_stream(out, FB_STREAM_LAYOUTS + group);
    put_terms(fb_stream_to(out, FB_STREAM_TERMS + group), table, &function->sums);
  }
}

static void put_record_feeds(fb_encoder *encoder, const fb_body_copy *copy) {
  fb_put_number(&encoder->body, copy->record_feed_count);
  for (uint32_t i = 0; i < copy->record_feed_count; i++) {
    const fb_record_feed *feed = &copy->record_feeds[i];
    fb_put_number(&encoder->body, feed->table);
    fb_put_number(&encoder->body, feed->record);
    fb_put_number(&encoder->body, feed->kind);
    fb_put_number(&encoder->body, feed->source);
    if (feed->kind == FB_FEED_CONSTANT)
      fb_put_entry(encoder, &feed->constant);
  }
}

/* `before` is the body's previous copy, or NULL. */
static void put_path(fb_part_writer *out, const fb_body_copy *copy, const fb_body_copy *before,
                     uint64_t *last_function) {
  uint64_t length = fb_path_length(copy);
  uint64_t shared = 0;
  while (shared < length && shared < fb_path_length(before) &&
         *fb_path_item(copy, shared) == *fb_path_item(before, shared))
    shared++;
  fb_buffer *paths = fb_stream_to(out, FB_STREAM_PATHS);
  fb_put_number(paths, fb_path_length(before) - shared);
  fb_put_number(paths, length - shared);
  for (uint64_t i = shared; i < length; i++) {
    if (i % 2)
      fb_put_number(paths, *fb_path_item(copy, i));
    else
      put_step(fb_stream_to(out, FB_STREAM_CALLERS), *fb_path_item(copy, i), last_function);
  }
}

static void put_slot_feeds(fb_part_writer *out, const fb_body_copy *copy, const fb_sums *sums,
                           fb_term_steps *steps) {
  fb_buffer *slots = fb_stream_to(out, FB_STREAM_SLOTS);
  fb_put_number(slots, copy->slot_feed_count);
  uint64_t last_slot = 0;
  for (uint32_t i = 0; i < copy->slot_feed_count; i++) {
    put_step(slots, copy->slot_feeds[i].slot, &last_slot);
    put_term(fb_stream_to(out, FB_STREAM_FED_TERMS), copy->slot_feeds[i].term, sums, steps);
  }
}

static void put_body(fb_part_writer *out, const fb_body *body, uint64_t *last_function) {
  fb_buffer *main = &out->encoder.body;
  fb_put_number(main, body->first_counter);
  put_sums(main, fb_stream_to(out, FB_STREAM_BODY_SUMS), &body->sums);
  fb_put_number(fb_stream_to(out, FB_STREAM_PATHS), body->copy_count);
  fb_term_steps steps = fb_start_steps(&body->sums);
  for (uint32_t i = 0; i < body->copy_count; i++) {
    const fb_body_copy *copy = &body->copies[i];
    put_path(out, copy, i ? copy - 1 : NULL, last_function);
    put_slot_feeds(out, copy, &body->sums, &steps);
    fb_swap_stream(out, FB_STREAM_RECORD_FEEDS);
    put_record_feeds(&out->encoder, copy);
    fb_swap_stream(out, FB_STREAM_RECORD_FEEDS);
  }
}

static void put_module(fb_part_writer *out, const fb_module *module) {
  fb_put_string(&out->encoder, module->source);
  fb_put_number(&out->encoder.body, module->function_count);
  fb_written_fingerprints written = {0};
  for (uint32_t i = 0; i < module->function_count; i++) {
    const fb_source_function *function = &module->functions[i];
    put_function(out, function);
    fb_put_fingerprints(out, &written, function->tables, function->table_count);
  }
  fb_set_free(&written.numbers);
  fb_arena_free(&written.arena);
  fb_put_number(&out->encoder.body, module->body_count);
  uint64_t last_function = 0;
  for (uint32_t i = 0; i < module->body_count; i++)
    put_body(out, &module->bodies[i], &last_function);
}

fb_status fb_module_encode(const fb_module *module, uint8_t **bytes, size_t *size, uint64_t *hash) {
  fb_part_writer writer = {.form = {FB_MODULE_STREAMS, FB_PACK_FAST}};
  put_module(&writer, module);
  fb_buffer out = {0};
  fb_put_number(&out, FB_SPLIT_TABLE_MARK);
  fb_finish_part(&writer, &out);
  bool failed = out.failed;
  if (failed)
    fb_buffer_free(&out);
  *bytes = out.bytes;
  *size = out.size;
  *hash = fb_hash(out.bytes, out.size);
  return failed ? FB_ERR_NOMEM : FB_OK;
}
