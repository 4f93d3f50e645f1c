#include "sample.h"

/* The terms of `leaf` are its slots, and then the sum of its branch's two outcomes. */
enum { INVOKE = 1, TAKEN, NOT_TAKEN, DIVISIONS, ICALLS, TESTS };
static const uint64_t terms[] = {0, INVOKE, TAKEN, NOT_TAKEN, DIVISIONS, ICALLS, TESTS};
static const uint32_t one_pair[] = {2};

static fb_record record_of(uint32_t line, uint32_t count_count, const uint64_t *counts) {
  return (fb_record){.position = {"a.c", line, 3}, .count_count = count_count, .counts = counts};
}

static void make_tables(sample *out) {
  static const uint64_t call_terms[] = {2, 2, 0};
  static const fb_position lines[] = {{"a.c", 2, 0}, {"a.h", 40, 0}};
  out->branch = record_of(2, 2, &terms[TAKEN]);
  out->branch.fingerprint = UINT64_MAX;
  out->icall = record_of(3, 1, &terms[ICALLS]);
  out->value = record_of(4, 1, &terms[DIVISIONS]);
  out->icall.flags = out->value.flags = FB_RECORD_OPEN;
  out->value.name = "divisor";
  out->call = record_of(11, 3, call_terms);
  out->call.name = "leaf";
  out->edges[0] = (fb_entry){.value = 1, .count = TAKEN};
  out->edges[1] = (fb_entry){.value = 2, .count = NOT_TAKEN};
  out->blocks[0] = record_of(2, 1, &terms[TESTS]);
  out->blocks[0].entry_count = out->blocks[0].line_count = 2;
  out->blocks[0].entries = out->edges;
  out->blocks[0].lines = lines;
  out->blocks[0].size = 7;
  out->blocks[1] = record_of(3, 1, &terms[TAKEN]);
  out->blocks[2] = record_of(4, 1, &terms[NOT_TAKEN]);
  out->tables[0] = (fb_table){FB_BRANCH, 1, 0, &out->branch};
  out->tables[1] = (fb_table){FB_ICALL, 1, 0, &out->icall};
  out->tables[2] = (fb_table){FB_VALUE, 1, 0, &out->value};
  out->tables[3] = (fb_table){FB_BLOCK, 3, 5, out->blocks};
  out->tables[4] = (fb_table){FB_CALL, 1, 0, &out->call};
}

static void make_bodies(sample *out) {
  static const fb_slot_feed own_slots[] = {{0, 1}, {1, 2}, {2, 5}, {3, 3}, {4, 4}};
  static const fb_record_feed own_records[] = {{1, 0, FB_FEED_TARGET_TABLE, 1, {0}},
                                               {2, 0, FB_FEED_VALUE_TABLE, 1, {0}}};
  static const fb_slot_feed main_slots[] = {{0, 1}, {1, 2}};
  static const fb_slot_feed inlined_slots[] = {{0, 2}, {1, 3}, {2, 5}, {3, 2}};
  static const fb_record_feed inlined_records[] = {{2, 0, FB_FEED_CONSTANT, 2, {.value = 8}}};
  static const fb_module_frame stack[] = {{1, 0}};
  static const int32_t own_false[] = {1, -2};
  static const int32_t inlined_false[] = {2, -3};
  out->copies[0] = (fb_body_copy){0, 0, 5, 2, NULL, own_slots, own_records};
  out->copies[1] = (fb_body_copy){1, 0, 2, 0, NULL, main_slots, NULL};
  out->copies[2] = (fb_body_copy){0, 1, 4, 1, stack, inlined_slots, inlined_records};
  out->bodies[0] = (fb_body){OWN_CALLS, 1, {4, 1, one_pair, own_false}, &out->copies[0]};
  out->bodies[1] = (fb_body){MAIN_CALLS, 2, {4, 1, one_pair, inlined_false}, &out->copies[1]};
}

void make_sample(sample *out) {
  static const int32_t tests[] = {TAKEN, NOT_TAKEN};
  make_tables(out);
  make_bodies(out);
  out->functions[0] =
      (fb_source_function){.identity = {"leaf", {"a.c", 1, 5}, 11, 0, FB_FUNCTION_LOCAL},
                           .label_file = "a.c",
                           .invocations = INVOKE,
                           .table_count = 4,
                           .tables = out->tables,
                           .sums = {5, 1, one_pair, tests}};
  out->functions[1] =
      (fb_source_function){.identity = {"main", {"a.c", 10, 5}, SAMPLE_MAIN_CHECKSUM, 0, 0},
                           .invocations = 1,
                           .table_count = 1,
                           .tables = &out->tables[4],
                           .sums = {.input_count = 2}};
  out->module = (fb_module){"a.c", 2, 2, out->functions, out->bodies};
}

struct instr_cell value_cell(int64_t value, uint64_t hits) {
  return (struct instr_cell){(uint64_t)value ^ INSTR_VALUE_SALT, hits};
}

void set_target(struct instr_target_table *table, size_t cell, const char *name, const char *file,
                uint64_t hits) {
  fb_buffer label = {0};
  fb_put_bytes(&label, name, strlen(name) + 1);
  fb_put_bytes(&label, file, strlen(file) + 1);
  table->values.cells[cell].hits = hits;
  table->name_ids[cell] = instr_name_id((const char *)label.bytes, label.size);
  fb_buffer_free(&label);
}

forged_shard sample_shard(void) {
  forged_shard shard = {.counters = {10, 7, 10, 4, 1, 100, 60, 0}};
  shard.values[1].cells[3] = value_cell(-5, 6);
  shard.values[1].cells[9] = value_cell(8, 4);
  set_target(&shard.targets[1], 0, "leaf", "a.c", 3);
  set_target(&shard.targets[1], 5, "main", "", 1);
  return shard;
}

const char sample_declarations[] = "\001c,0,3,400,9, leaf\0a.c\0"
                                   "\0010,0,3,0,0,1, leaf\0a.c\0"
                                   "\0016,0,3,2,1,1, leaf\0a.c\0"
                                   "\0015,0,3,3,1,1, leaf\0a.c\0"
                                   "\0018,0,3,4,0,1,2,7,ffffffffffffffff, leaf\0a.c\0"
                                   "\0013,0,3,7,0,1, leaf\0a.c\0"
                                   "\001b,4,0,c,0,1, walk\0a.c\0"
                                   "\0017,4,0,1,0,1, walk\0a.c";
const size_t sample_declarations_size = sizeof sample_declarations;
