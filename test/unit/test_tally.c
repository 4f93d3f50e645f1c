/* Tests how the counters in a tally file become records. */
#include "support.h"

static const fb_function *leaf_after(forged_shard shard) {
  sample made;
  make_sample(&made);
  save_sample("t", &made, shard);
  return only_function(open_paths(PATHS("t")), "leaf");
}

static void assert_branch(const fb_function *function, uint64_t taken, uint64_t not_taken) {
  assert_int_equal(first_record(function, FB_BRANCH)->counts[FB_TAKEN], taken);
  assert_int_equal(first_record(function, FB_BRANCH)->counts[FB_NOT_TAKEN], not_taken);
}

static void assert_entry(const fb_entry *entry, fb_entry wanted) {
  assert_int_equal(entry->value, wanted.value);
  assert_string_equal(entry->name, wanted.name);
  assert_string_equal(entry->file, wanted.file);
  assert_int_equal(entry->count, wanted.count);
}

TEST(a_function_sums_its_copies) {
  const fb_function *leaf = leaf_after(sample_shard());
  assert_int_equal(fb_function_invocations(leaf), 110);
  assert_branch(leaf, 67, 43);
  const fb_record *block = first_record(leaf, FB_BLOCK);
  assert_int_equal(block->counts[0], 110);
  assert_entry(&block->entries[1], (fb_entry){2, "", "", 43});
  assert_int_equal(fb_function_find_table(leaf, FB_LOOP)->record_count, 0);
}

TEST(a_copy_has_its_own_counts_and_stack) {
  const fb_function *leaf = leaf_after(sample_shard());
  assert_int_equal(fb_function_copy_count(leaf), 1);
  const fb_function *copy = fb_function_copy(leaf, 0);
  assert_string_equal(fb_function_identity(copy)->name, "leaf");
  assert_branch(copy, 60, 40);
  assert_int_equal(first_record(copy, FB_VALUE)->entry_count, 1);
  assert_entry(first_record(copy, FB_VALUE)->entries, (fb_entry){8, "", "", 100});
  size_t depth = 0;
  const fb_frame *stack = fb_function_stack(copy, &depth);
  assert_int_equal(depth, 1);
  assert_string_equal(stack->caller, "main");
  assert_int_equal(stack->caller_checksum, SAMPLE_MAIN_CHECKSUM);
}

TEST(copies_are_kept_only_on_request_and_if_they_ran) {
  assert_int_equal(fb_function_copy_count(leaf_after((forged_shard){.counters[MAIN_CALLS] = 1})),
                   0);
  save_plain_sample("t");
  fb_profile *profile = NULL;
  assert_int_equal(fb_profile_open(PATHS("t"), 1, NULL, &profile, NULL), FB_OK);
  assert_int_equal(fb_function_copy_count(only_function(profile, "leaf")), 0);
  assert_branch(only_function(profile, "leaf"), 67, 43);
  fb_profile_close(profile);
}

TEST(a_negative_count_becomes_zero) {
  assert_branch(leaf_after((forged_shard){.counters = {[OWN_CALLS] = 3, [OWN_TRUE] = 4}}), 4, 0);
}

TEST(copies_are_summed_before_clamping) {
  forged_shard shard = {.counters = {[OWN_CALLS] = 3, [OWN_TRUE] = 4, [INLINED_CALLS] = 5}};
  assert_branch(leaf_after(shard), 4, 4);
}

TEST(modules_are_summed_before_clamping) {
  sample made;
  make_sample(&made);
  fb_buffer table = encode_module(&made.module);
  fb_buffer tally = forge_tally((fb_buffer[]){table, table}, 2);
  forged_shard shards[] = {{.counters = {[OWN_CALLS] = 3, [OWN_TRUE] = 4}},
                           {.counters[OWN_CALLS] = 5}};
  append_extent(&tally, INSTR_EXTENT_BLOCK, shards, sizeof shards);
  save("t", tally);
  fb_buffer_free(&table);
  assert_branch(only_function(open_paths(PATHS("t")), "leaf"), 4, 4);
}

TEST(one_shard_may_subtract_from_another) {
  sample made;
  make_sample(&made);
  forged_shard shards[] = {{.counters[OWN_CALLS] = (uint64_t)-7}, {.counters[OWN_CALLS] = 9}};
  save("t", tally_of(&made.module, shards, 2));
  assert_branch(only_function(open_paths(PATHS("t")), "leaf"), 0, 2);
}

TEST(a_file_without_shards_has_its_functions) {
  sample made;
  make_sample(&made);
  save("empty", tally_of(&made.module, NULL, 0));
  assert_branch(only_function(open_paths(PATHS("empty")), "leaf"), 0, 0);
  /* This file is read second, while the counters of the same build are still in memory. */
  save_plain_sample("busy");
  assert_branch(only_function(open_paths(PATHS("busy", "empty")), "leaf"), 67, 43);
}

TEST(cells_and_constants_become_entries_hottest_first) {
  forged_shard shard = sample_shard();
  shard.counters[OWN_DIVISIONS] = 20;
  shard.values[1].cells[0] = value_cell(-5, 2);
  shard.values[1].cells[1] = value_cell(77, 0);
  shard.values[1].cells[2] = value_cell(INT64_MIN, 1);
  const fb_record *value = first_record(leaf_after(shard), FB_VALUE);
  assert_int_equal(value->counts[0], 120);
  assert_int_equal(value->entry_count, 3);
  assert_entry(&value->entries[0], (fb_entry){8, "", "", 104});
  assert_entry(&value->entries[1], (fb_entry){-5, "", "", 8});
  assert_entry(&value->entries[2], (fb_entry){INT64_MIN, "", "", 1});
}

TEST(a_short_total_is_raised_to_its_entries) {
  forged_shard shard = sample_shard();
  shard.counters[OWN_ICALLS] = 3;
  assert_int_equal(first_record(leaf_after(shard), FB_ICALL)->counts[0], 4);
}

TEST(targets_are_named_by_functions_and_by_extents) {
  static const char labels[] = "unused\0\0puts\0";
  sample made;
  make_sample(&made);
  forged_shard shard = sample_shard();
  shard.counters[OWN_ICALLS] = 15;
  set_target(&shard.targets[1], 6, "puts", "", 2);
  set_target(&shard.targets[1], 7, "nameless", "", 9);
  fb_buffer tally = tally_of(&made.module, &shard, 1);
  append_extent(&tally, INSTR_EXTENT_NAMES, labels, sizeof labels);
  save("t", tally);
  const fb_record *icall = first_record(only_function(open_paths(PATHS("t")), "leaf"), FB_ICALL);
  assert_int_equal(icall->counts[0], 15);
  assert_int_equal(icall->entry_count, 3);
  assert_entry(&icall->entries[0], (fb_entry){0, "leaf", "a.c", 3});
  assert_entry(&icall->entries[1], (fb_entry){0, "puts", "", 2});
  assert_entry(&icall->entries[2], (fb_entry){0, "main", "", 1});
}

TEST(a_word_that_no_term_uses_may_hold_anything) {
  forged_shard shard = sample_shard();
  shard.counters[NOT_A_COUNT] = UINT64_C(1) << 63;
  assert_branch(leaf_after(shard), 67, 43);
}

TEST(impossible_counts_are_damage) {
  sample made;
  make_sample(&made);
  save_sample("t", &made, (forged_shard){.counters[0] = UINT64_C(1) << 62});
  assert_refused(PATHS("t"), FB_ERR_FORMAT, "t: damaged: a counter is larger");
  save_sample("t", &made, (forged_shard){.values[0].cells[0].hits = UINT64_C(1) << 63});
  assert_refused(PATHS("t"), FB_ERR_FORMAT, "t: damaged: a counter is larger");
}

TEST(a_cut_file_is_refused_but_a_longer_one_is_not) {
  save_plain_sample("whole");
  fb_buffer tally = read_file("whole");
  size_t size = tally.size;
  for (tally.size = strlen(INSTR_FILE_IDENT); tally.size < size; tally.size += 7) {
    write_file("t", &tally);
    assert_refused(PATHS("t"), FB_ERR_FORMAT, "t: damaged: the file is cut short");
  }
  tally.size = size;
  fb_put_fixed(&tally, UINT64_MAX);
  save("t", tally);
  assert_same_profiles(PATHS("t"), PATHS("whole"));
}

TEST(an_altered_module_is_refused_even_after_a_good_file_of_its_build) {
  save_plain_sample("good");
  fb_buffer tally = read_file("good");
  const struct instr_tally_module *module =
      (const void *)(tally.bytes + sizeof(struct instr_tally_header));
  size_t end = module->table_offset + module->table_size;
  for (size_t i = sizeof(struct instr_tally_header); i < end; i++) {
    tally.bytes[i] ^= 1;
    write_file("t", &tally);
    assert_refused(PATHS("good", "t"), FB_ERR_FORMAT, "fails its checksum");
    tally.bytes[i] ^= 1;
  }
  fb_buffer_free(&tally);
}

static void assert_extent_refused(enum instr_extent_kind kind, const char *message) {
  save_plain_sample("t");
  fb_buffer tally = read_file("t");
  append_extent(&tally, kind, "name", sizeof "name");
  save("t", tally);
  assert_refused(PATHS("t"), FB_ERR_FORMAT, message);
}

TEST(bad_extents_are_refused) {
  assert_extent_refused(INSTR_EXTENT_BLOCK, "too small for its counters");
  assert_extent_refused(INSTR_EXTENT_NAMES, "ends in the middle");
  assert_extent_refused(INSTR_EXTENT_BLOCK ^ 1, "no known kind");
}

/* Makes one change to the sample's module table, and expects the reader to refuse it. */
#define ASSERT_TABLE_REFUSED(change, message)                                                      \
  do {                                                                                             \
    sample made;                                                                                   \
    make_sample(&made);                                                                            \
    (change);                                                                                      \
    save_sample("t", &made, sample_shard());                                                       \
    assert_refused(PATHS("t"), FB_ERR_FORMAT, message);                                            \
  } while (0)

TEST(bad_layouts_are_refused) {
  ASSERT_TABLE_REFUSED(made.branch.count_count = 1, "wrong number of counts");
  ASSERT_TABLE_REFUSED(made.value.flags = 0, "wrong sort of entries");
  ASSERT_TABLE_REFUSED(made.branch.flags = FB_RECORD_OPEN, "wrong sort of entries");
  ASSERT_TABLE_REFUSED(made.edges[0].value = 3, "block that does not exist");
  ASSERT_TABLE_REFUSED(made.edges[0].value = -1, "block that does not exist");
  ASSERT_TABLE_REFUSED(made.tables[0].kind = 0, "no kind");
}

TEST(bad_references_are_refused) {
  static const int32_t itself[] = {1, 5};
  static const fb_slot_feed far_slot[] = {{0, 1}, {2, 1}};
  static const fb_record_feed closed[] = {{0, 0, FB_FEED_VALUE_TABLE, 0, {0}}, {0}};
  static const fb_record_feed far_table[] = {{2, 0, FB_FEED_VALUE_TABLE, FORGED_TABLES, {0}}, {0}};
  ASSERT_TABLE_REFUSED(made.edges[0].count = 7, "term or slot that does not exist");
  ASSERT_TABLE_REFUSED(made.copies[1].slot_feeds = far_slot, "term or slot that does not exist");
  ASSERT_TABLE_REFUSED(made.bodies[0].sums.operands = itself, "later term");
  ASSERT_TABLE_REFUSED(made.bodies[0].first_counter = FORGED_COUNTERS - 3, "counters that do not");
  ASSERT_TABLE_REFUSED(made.copies[0].function = 2, "out of range");
  ASSERT_TABLE_REFUSED(made.copies[0].record_feeds = closed, "not open");
  ASSERT_TABLE_REFUSED(made.copies[0].record_feeds = far_table, "out of range");
  ASSERT_TABLE_REFUSED(made.functions[1].sums.input_count = 1 << 30, "far more than it holds");
}

/* `main` calls itself at two calls, so the paths of the copies share more or less. */
TEST(deep_stacks_come_back) {
  enum { DEPTH = 40, MAIN = 1 };
  sample made;
  make_sample(&made);
  fb_module_frame frames[2][DEPTH];
  for (uint32_t i = 0; i < 2 * DEPTH; i++)
    frames[i % 2][i / 2] = (fb_module_frame){MAIN, i == DEPTH + 1};
  static const uint32_t depths[] = {3, DEPTH, DEPTH, 25, 1};
  fb_body_copy copies[5];
  for (size_t i = 0; i < 5; i++) {
    copies[i] = made.copies[2];
    copies[i].depth = depths[i];
    copies[i].stack = frames[i % 2] + DEPTH - depths[i];
  }
  made.bodies[1].copies = copies;
  made.bodies[1].copy_count = 5;
  save_sample("t", &made, sample_shard());
  const fb_function *leaf = only_function(open_paths(PATHS("t")), "leaf");
  assert_int_equal(fb_function_copy_count(leaf), 5);
  static const size_t in_order[] = {4, 0, 2, 1, 3};
  for (size_t i = 0; i < 5; i++) {
    const fb_body_copy *written = &copies[in_order[i]];
    size_t depth = 0;
    const fb_frame *stack = fb_function_stack(fb_function_copy(leaf, i), &depth);
    assert_int_equal(depth, written->depth);
    for (size_t j = 0; j < depth; j++)
      assert_int_equal(stack[j].call, written->stack[j].call);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      IN_FOLDER(a_function_sums_its_copies),
      IN_FOLDER(a_copy_has_its_own_counts_and_stack),
      IN_FOLDER(copies_are_kept_only_on_request_and_if_they_ran),
      IN_FOLDER(a_negative_count_becomes_zero),
      IN_FOLDER(copies_are_summed_before_clamping),
      IN_FOLDER(modules_are_summed_before_clamping),
      IN_FOLDER(one_shard_may_subtract_from_another),
      IN_FOLDER(a_file_without_shards_has_its_functions),
      IN_FOLDER(cells_and_constants_become_entries_hottest_first),
      IN_FOLDER(a_short_total_is_raised_to_its_entries),
      IN_FOLDER(targets_are_named_by_functions_and_by_extents),
      IN_FOLDER(a_word_that_no_term_uses_may_hold_anything),
      IN_FOLDER(impossible_counts_are_damage),
      IN_FOLDER(a_cut_file_is_refused_but_a_longer_one_is_not),
      IN_FOLDER(an_altered_module_is_refused_even_after_a_good_file_of_its_build),
      IN_FOLDER(bad_extents_are_refused),
      IN_FOLDER(bad_layouts_are_refused),
      IN_FOLDER(bad_references_are_refused),
      IN_FOLDER(deep_stacks_come_back),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
