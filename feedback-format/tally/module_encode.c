/* Writes a module table. The numbers of terms and slots mostly rise in small steps, so they are
 * written as differences, which take one byte and compress well. */
#include "tally/module_table.h"

#include "model/table_codec.h"
#include "support/checksum.h"
#include "support/compress.h"

static void put_step(fb_buffer *out, uint64_t number, uint64_t *last) {
  fb_put_signed(out, (int64_t)(number - *last));
  *last = number;
}

static void put_sums(fb_buffer *out, const fb_sums *sums) {
  fb_put_number(out, sums->input_count);
  fb_put_number(out, sums->sum_count);
  for (uint32_t i = 0; i < sums->sum_count; i++)
    fb_put_number(out, sums->operand_counts[i]);

  /* The numbers of inputs are far from those of earlier sums, so each group is delta-encoded
   * separately. */
  int64_t last[2] = {0, sums->input_count};
  size_t next = 0;
  for (uint32_t i = 0; i < sums->sum_count; i++) {
    for (uint32_t j = 0; j < sums->operand_counts[i]; j++) {
      int64_t operand = sums->operands[next++];
      int64_t term = operand < 0 ? -operand : operand;
      bool is_sum = term > sums->input_count;
      fb_put_signed(out, (term - last[is_sum]) * 4 + (is_sum ? 2 : 0) + (operand < 0));
      last[is_sum] = term;
    }
  }
}

static void put_terms(fb_buffer *out, const fb_table *table) {
  uint64_t last = 0;
  for (uint32_t i = 0; i < table->record_count; i++) {
    const fb_record *record = &table->records[i];
    for (uint32_t j = 0; j < record->count_count; j++)
      put_step(out, record->counts[j], &last);
    for (uint32_t j = 0; j < fb_fixed_entry_count(record); j++)
      put_step(out, record->entries[j].count, &last);
  }
}

static void put_function(fb_encoder *encoder, const fb_source_function *function) {
  fb_put_identity(encoder, &function->identity);
  fb_put_string(encoder, function->label_file);
  put_sums(&encoder->body, &function->sums);
  fb_put_number(&encoder->body, function->invocations);
  fb_put_number(&encoder->body, function->table_count);
  for (uint32_t i = 0; i < function->table_count; i++) {
    fb_put_layout(encoder, &function->tables[i], function->identity.position);
    put_terms(&encoder->body, &function->tables[i]);
  }
}

static void put_record_feed(fb_encoder *encoder, const fb_record_feed *feed) {
  fb_put_number(&encoder->body, feed->table);
  fb_put_number(&encoder->body, feed->record);
  fb_put_number(&encoder->body, feed->kind);
  fb_put_number(&encoder->body, feed->source);
  if (feed->kind == FB_FEED_CONSTANT)
    fb_put_entry(encoder, &feed->constant);
}

static void put_copy(fb_encoder *encoder, const fb_body_copy *copy) {
  fb_buffer *out = &encoder->body;
  fb_put_number(out, copy->function);
  fb_put_number(out, copy->depth);
  for (uint32_t i = 0; i < copy->depth; i++) {
    fb_put_number(out, copy->stack[i].function);
    fb_put_number(out, copy->stack[i].call);
  }
  fb_put_number(out, copy->slot_feed_count);
  uint64_t last_slot = 0;
  uint64_t last_term = 0;
  for (uint32_t i = 0; i < copy->slot_feed_count; i++) {
    put_step(out, copy->slot_feeds[i].slot, &last_slot);
    put_step(out, copy->slot_feeds[i].term, &last_term);
  }
  fb_put_number(out, copy->record_feed_count);
  for (uint32_t i = 0; i < copy->record_feed_count; i++)
    put_record_feed(encoder, &copy->record_feeds[i]);
}

static void put_body(fb_encoder *encoder, const fb_body *body) {
  fb_put_number(&encoder->body, body->first_counter);
  put_sums(&encoder->body, &body->sums);
  fb_put_number(&encoder->body, body->copy_count);
  for (uint32_t i = 0; i < body->copy_count; i++)
    put_copy(encoder, &body->copies[i]);
}

fb_status fb_module_encode(const fb_module *module, uint8_t **bytes, size_t *size, uint64_t *hash) {
  fb_encoder encoder = {0};
  fb_put_string(&encoder, module->source);
  fb_put_number(&encoder.body, module->function_count);
  for (uint32_t i = 0; i < module->function_count; i++)
    put_function(&encoder, &module->functions[i]);
  fb_put_number(&encoder.body, module->body_count);
  for (uint32_t i = 0; i < module->body_count; i++)
    put_body(&encoder, &module->bodies[i]);

  fb_buffer out = {0};
  fb_pack_encoder(&out, &encoder, FB_PACK_FAST);
  bool failed = out.failed;
  if (failed)
    fb_buffer_free(&out);
  *bytes = out.bytes;
  *size = out.size;
  *hash = fb_hash(out.bytes, out.size);
  return failed ? FB_ERR_NOMEM : FB_OK;
}
