#include "random_module.h"

#include "invariants.h"
#include "model/table_layout.h"
#include "sample.h"

#include <stdio.h>

enum { UNKNOWN_KIND = FB_REPEATS + 1, LAST_KIND, BODY_COUNTERS = 4, NAME_SIZE = 16 };

/* The generator is SplitMix64. */
uint64_t random_below(generator *random, uint64_t limit) {
  uint64_t bits = random->state += UINT64_C(0x9e3779b97f4a7c15);
  bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
  bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
  return (bits ^ bits >> 31) % limit;
}

static uint32_t pick(generator *random, uint32_t limit) {
  return (uint32_t)random_below(random, limit);
}

static void *items(generator *random, size_t count, size_t size) {
  void *array = fb_arena_array(&random->arena, count, size);
  REQUIRE(array);
  return array;
}

static const char *random_text(generator *random) {
  static const char *const texts[] = {"", "a.c", "dir/b.h", "\xff\x1b[0m"};
  return texts[pick(random, 4)];
}

static fb_position random_position(generator *random) {
  fb_position position = {.file = random_text(random)};
  position.line = pick(random, 20) ? pick(random, 300) : UINT32_MAX;
  position.column = pick(random, 20) ? pick(random, 80) : UINT32_MAX;
  return position;
}

static uint32_t term_count(const fb_sums *sums) {
  return 1 + sums->input_count + sums->sum_count;
}

static fb_sums random_sums(generator *random, uint32_t input_count) {
  fb_sums sums = {.input_count = input_count, .sum_count = pick(random, 5)};
  uint32_t *counts = items(random, sums.sum_count, sizeof *counts);
  int32_t *operands = items(random, sums.sum_count, 3 * sizeof *operands);
  sums.operand_counts = counts;
  sums.operands = operands;
  for (uint32_t i = 0; i < sums.sum_count; i++) {
    counts[i] = pick(random, 4);
    for (uint32_t j = 0; j < counts[i]; j++) {
      int32_t term = (int32_t)pick(random, 1 + input_count + i);
      *operands++ = pick(random, 3) ? term : -term;
    }
  }
  return sums;
}

/* `shared` generates the fields that all modules of a family have in common. */
static fb_record random_record(generator *random, generator *shared, const fb_table *table,
                               uint32_t terms) {
  static const uint32_t count_counts[LAST_KIND + 1] = {0, 2, 6, 3, 1, 0, 3, 1, 1, 1, 1,
                                                       2, 0, 1, 5, 1, 1, 0, 1, 4, 0};
  uint32_t kind = table->kind;
  fb_record record = {.position = random_position(random), .count_count = count_counts[kind]};
  record.fingerprint = pick(random, 2) ? random_below(random, UINT64_MAX) : 0;
  record.name = random_text(random);
  record.size = pick(random, 3);
  record.flags = pick(random, 8) ? 0 : FB_RECORD_UNSIGNED;
  if (fb_has_total(kind) || kind == LAST_KIND)
    record.flags |= FB_RECORD_OPEN;
  if (kind == FB_SWITCH || kind == FB_COMPGOTO || kind == FB_BLOCK || kind == FB_TRIPS ||
      kind == UNKNOWN_KIND)
    record.entry_count = pick(shared, 4);
  record.line_count = pick(random, 3);

  uint64_t *counts = items(random, record.count_count, sizeof *counts);
  for (uint32_t i = 0; i < record.count_count; i++)
    counts[i] = pick(random, terms);
  fb_entry *entries = items(random, record.entry_count, sizeof *entries);
  for (uint32_t i = 0; i < record.entry_count; i++) {
    entries[i].value =
        (int64_t)random_below(shared, kind == FB_BLOCK ? table->record_count : UINT64_MAX);
    entries[i].name = random_text(shared);
    entries[i].file = "";
    entries[i].count = pick(random, terms);
  }
  fb_position *lines = items(random, record.line_count, sizeof *lines);
  for (uint32_t i = 0; i < record.line_count; i++)
    lines[i] = random_position(random);
  record.counts = counts;
  record.entries = entries;
  record.lines = lines;
  return record;
}

static fb_source_function random_function(generator *random, uint64_t family, uint32_t number) {
  generator shared = {.state = family << 32 | number};
  char *name = items(random, NAME_SIZE, 1);
  snprintf(name, NAME_SIZE, "f%u", number / 2);
  fb_source_function function = {
      .identity = {name, random_position(random), family, number % 2, 0}};
  function.identity.position.file = function.label_file = "a.c";
  function.identity.flags = pick(random, 2);
  function.sums = random_sums(random, 1 + pick(random, 6));
  function.invocations = pick(random, term_count(&function.sums));

  fb_table *tables = items(random, LAST_KIND, sizeof *tables);
  function.tables = tables;
  for (uint32_t kind = 1; kind <= LAST_KIND; kind++) {
    if (pick(&shared, 3))
      continue;
    fb_table *table = &tables[function.table_count++];
    *table = (fb_table){kind, 1 + pick(&shared, 3), pick(random, 4) == 0, NULL};
    fb_record *records = items(random, table->record_count, sizeof *records);
    for (uint32_t i = 0; i < table->record_count; i++)
      records[i] = random_record(random, &shared, table, term_count(&function.sums));
    table->records = records;
  }
  return function;
}

static fb_record_feed random_feed(generator *random, const fb_source_function *function,
                                  uint32_t terms) {
  fb_record_feed feed = {.table = pick(random, function->table_count)};
  const fb_table *table = &function->tables[feed.table];
  feed.record = pick(random, table->record_count);
  feed.kind = (fb_feed_kind)pick(random, 3);
  feed.source = pick(random, feed.kind >= FB_FEED_CONSTANT ? terms : FORGED_TABLES);
  feed.constant.value = pick(random, 4);
  return feed;
}

static fb_body_copy random_copy(generator *random, const fb_module *module, uint32_t terms) {
  fb_body_copy copy = {.function = pick(random, module->function_count)};
  const fb_source_function *function = &module->functions[copy.function];
  copy.depth = pick(random, 3);
  copy.slot_feed_count = pick(random, 8);
  uint32_t tries = function->table_count ? pick(random, 8) : 0;
  fb_module_frame *stack = items(random, copy.depth, sizeof *stack);
  for (uint32_t i = 0; i < copy.depth; i++) {
    stack[i].function = pick(random, module->function_count);
    stack[i].call = pick(random, 2);
  }
  fb_slot_feed *slots = items(random, copy.slot_feed_count, sizeof *slots);
  for (uint32_t i = 0; i < copy.slot_feed_count; i++) {
    slots[i].slot = pick(random, function->sums.input_count);
    slots[i].term = pick(random, terms);
  }
  fb_record_feed *records = items(random, tries, sizeof *records);
  for (uint32_t i = 0; i < tries; i++) {
    fb_record_feed feed = random_feed(random, function, terms);
    if (fb_is_open(&function->tables[feed.table].records[feed.record]))
      records[copy.record_feed_count++] = feed;
  }
  copy.stack = stack;
  copy.slot_feeds = slots;
  copy.record_feeds = records;
  return copy;
}

fb_module random_module(generator *random, uint64_t family, uint32_t function_count) {
  fb_source_function *functions = items(random, function_count, sizeof *functions);
  for (uint32_t i = 0; i < function_count; i++)
    functions[i] = random_function(random, family, i);
  fb_module module = {random_text(random), function_count, function_count, functions, NULL};
  fb_body *bodies = items(random, module.body_count, sizeof *bodies);
  for (uint32_t i = 0; i < module.body_count; i++) {
    bodies[i].first_counter = pick(random, FORGED_COUNTERS - BODY_COUNTERS + 1);
    bodies[i].sums = random_sums(random, BODY_COUNTERS);
    bodies[i].copy_count = 1 + pick(random, 3);
    fb_body_copy *copies = items(random, bodies[i].copy_count, sizeof *copies);
    for (uint32_t j = 0; j < bodies[i].copy_count; j++)
      copies[j] = random_copy(random, &module, term_count(&bodies[i].sums));
    bodies[i].copies = copies;
  }
  module.bodies = bodies;
  return module;
}

forged_shard random_shard(generator *random, const fb_module *module) {
  forged_shard shard = {0};
  for (size_t i = 0; i < FORGED_COUNTERS; i++)
    shard.counters[i] = pick(random, 2) ? random_below(random, UINT64_C(1) << pick(random, 48)) : 0;
  for (size_t i = 0; i < FORGED_TABLES; i++) {
    for (size_t cell = pick(random, 4); cell < INSTR_TABLE_SIZE; cell += 1 + pick(random, 8)) {
      int64_t value = (int64_t)pick(random, 40) - 4;
      shard.values[i].cells[cell] = value_cell(value, pick(random, 50));
      const char *name = module->functions[pick(random, module->function_count)].identity.name;
      set_target(&shard.targets[i], cell, name, "a.c", pick(random, 50));
    }
  }
  return shard;
}
