/* Tests properties that must hold for any module, on seeded random modules. */
#include "random_module.h"
#include "support.h"

enum { SEEDS = 16, MOST_TERMS = 16 };

/* ---- A literal implementation of module_table.h, which the reader is compared with ---- */

static void evaluate(const fb_sums *sums, int64_t *terms) {
  const int32_t *operand = sums->operands;
  for (uint32_t i = 0; i < sums->sum_count; i++)
    for (uint32_t j = 0; j < sums->operand_counts[i]; j++, operand++)
      terms[1 + sums->input_count + i] += *operand < 0 ? -terms[-*operand] : terms[*operand];
}

static void model_terms(const fb_module *module, const forged_shard shards[2], uint32_t function,
                        int64_t *terms) {
  for (const fb_body *body = module->bodies; body < module->bodies + module->body_count; body++) {
    int64_t own[MOST_TERMS] = {0};
    for (uint32_t i = 0, counter = body->first_counter; i < body->sums.input_count; i++, counter++)
      own[1 + i] = (int64_t)(shards[0].counters[counter] + shards[1].counters[counter]);
    evaluate(&body->sums, own);
    for (const fb_body_copy *copy = body->copies; copy < body->copies + body->copy_count; copy++)
      for (uint32_t i = 0; copy->function == function && i < copy->slot_feed_count; i++)
        terms[1 + copy->slot_feeds[i].slot] += own[copy->slot_feeds[i].term];
  }
  evaluate(&module->functions[function].sums, terms);
  for (size_t i = 0; i < MOST_TERMS; i++)
    terms[i] = terms[i] < 0 ? 0 : terms[i];
}

static void assert_same_position(fb_position left, fb_position right) {
  assert_string_equal(left.file, right.file);
  assert_int_equal(left.line, right.line);
  assert_int_equal(left.column, right.column);
}

static void assert_record(const fb_record *read, const fb_record *source, const int64_t *terms) {
  assert_int_equal(read->fingerprint, source->fingerprint);
  assert_same_position(read->position, source->position);
  assert_string_equal(read->name, source->name);
  assert_int_equal(read->flags, source->flags);
  assert_int_equal(read->size, source->size);
  assert_int_equal(read->line_count, source->line_count);
  for (uint32_t i = 0; i < source->line_count; i++)
    assert_same_position(read->lines[i], source->lines[i]);
  assert_int_equal(read->count_count, source->count_count);
  if (source->flags & FB_RECORD_OPEN) {
    uint64_t sum = 0;
    for (uint32_t i = 0; i < read->entry_count; i++)
      sum += read->entries[i].count;
    uint64_t total = source->count_count ? (uint64_t)terms[source->counts[0]] : 0;
    assert_true(!source->count_count || read->counts[0] == (sum > total ? sum : total));
    return;
  }
  for (uint32_t i = 0; i < source->count_count; i++)
    assert_int_equal(read->counts[i], terms[source->counts[i]]);
  assert_int_equal(read->entry_count, source->entry_count);
  for (uint32_t i = 0; i < source->entry_count; i++) {
    assert_int_equal(read->entries[i].value, source->entries[i].value);
    assert_string_equal(read->entries[i].name, source->entries[i].name);
    assert_int_equal(read->entries[i].count, terms[source->entries[i].count]);
  }
}

static void assert_function(fb_profile *profile, const fb_source_function *source,
                            const int64_t *terms) {
  const fb_function *const *found = NULL;
  size_t count = 0;
  assert_int_equal(fb_profile_find(profile, source->identity.name, &found, &count, NULL), FB_OK);
  assert_int_equal(count, 2);
  const fb_function *function = found[source->identity.unit];
  assert_same_position(fb_function_identity(function)->position, source->identity.position);
  assert_int_equal(fb_function_invocations(function), terms[source->invocations]);
  assert_int_equal(fb_function_table_count(function), source->table_count);
  for (uint32_t i = 0; i < source->table_count; i++) {
    const fb_table *table = fb_function_table(function, i);
    assert_int_equal(table->kind, source->tables[i].kind);
    assert_int_equal(table->shape, source->tables[i].shape);
    assert_int_equal(table->record_count, source->tables[i].record_count);
    for (uint32_t j = 0; j < table->record_count; j++)
      assert_record(&table->records[j], &source->tables[i].records[j], terms);
  }
}

static void assert_follows_model(const char *path, const fb_module *module,
                                 const forged_shard shards[2]) {
  fb_profile *profile = NULL;
  assert_int_equal(fb_profile_open(&path, 1, NULL, &profile, NULL), FB_OK);
  for (uint32_t i = 0; i < module->function_count; i++) {
    int64_t terms[MOST_TERMS] = {0};
    model_terms(module, shards, i, terms);
    assert_function(profile, &module->functions[i], terms);
  }
  fb_profile_close(profile);
}

TEST(both_forms_give_what_the_model_does) {
  for (uint64_t seed = 0; seed < SEEDS; seed++) {
    generator random = {.state = seed};
    fb_module module = random_module(&random, seed, 2 + 10 * (uint32_t)seed);
    forged_shard shards[2];
    shards[0] = random_shard(&random, &module);
    shards[1] = random_shard(&random, &module);
    save("t", tally_of(&module, shards, 2));
    merge("m", PATHS("t"));
    assert_follows_model("t", &module, shards);
    assert_follows_model("m", &module, shards);
    assert_same_profiles(PATHS("t"), PATHS("m"));
    fb_arena_free(&random.arena);
  }
}

/* "a" to "c" are runs of related builds, and "d" is of another program. */
static void save_four_runs(uint64_t seed) {
  generator random = {.state = seed};
  for (size_t i = 0; i < 4; i++) {
    fb_module module = random_module(&random, i / 3, 1 + (uint32_t)random_below(&random, 50));
    forged_shard shard = random_shard(&random, &module);
    save(PATHS("a", "b", "c", "d")[i], tally_of(&module, &shard, 1));
  }
  fb_arena_free(&random.arena);
}

/* Inputs are sorted before they are read, so only merging in steps really changes their order. */
TEST(order_and_grouping_do_not_change_a_byte) {
  for (uint64_t seed = 0; seed < SEEDS; seed++) {
    save_four_runs(seed);
    merge("all", PATHS("a", "b", "c", "d"));
    merge("m", PATHS("d", "c", "b", "a"));
    assert_same_bytes("m", "all");

    merge("m", PATHS("c", "b"));
    merge("m", PATHS("m", "d"));
    merge("m", PATHS("a", "m"));
    assert_same_bytes("m", "all");

    merge("ma", PATHS("a"));
    merge("mb", PATHS("b"));
    merge("m", PATHS("ma", "c", "mb", "d"));
    assert_same_bytes("m", "all");

    merge("mcd", PATHS("c", "d"));
    merge("m", PATHS("mcd", "ma", "mb"));
    assert_same_bytes("m", "all");

    merge("m", PATHS("all"));
    assert_same_bytes("m", "all");
  }
}

TEST(the_files_of_a_build_count_as_one_file) {
  for (uint64_t seed = 0; seed < SEEDS; seed++) {
    generator random = {.state = seed};
    fb_module module = random_module(&random, seed, 20);
    forged_shard shards[3];
    for (size_t i = 0; i < 3; i++) {
      shards[i] = random_shard(&random, &module);
      save(PATHS("a", "b", "c")[i], tally_of(&module, &shards[i], 1));
    }
    save("all", tally_of(&module, shards, 3));
    assert_same_profiles(PATHS("c", "a", "b"), PATHS("all"));
    fb_arena_free(&random.arena);
  }
}

TEST(merged_files_of_one_build_share_layouts_but_not_counts) {
  generator random = {.state = 3};
  fb_module module = random_module(&random, 1, 100);
  for (size_t i = 0; i < 2; i++) {
    forged_shard shard = random_shard(&random, &module);
    save("t", tally_of(&module, &shard, 1));
    merge(i ? "second" : "first", PATHS("t"));
  }
  merge("reused", PATHS("first", "second"));
  merge("encoded", PATHS("first", "t"));
  assert_same_bytes("reused", "encoded");
  fb_arena_free(&random.arena);
}

static uint64_t chunking_of(const char *path) {
  fb_buffer file = read_file(path);
  uint64_t chunking = fb_chunking_of((const fb_section *)(file.bytes + sizeof(fb_merged_header)));
  fb_buffer_free(&file);
  return chunking;
}

/* Files with equally many chunks are summed chunk by chunk. Their sum may need more chunks. */
TEST(merged_files_of_other_programs_may_have_the_same_chunks) {
  size_t grown = 0;
  for (uint64_t seed = 0; seed < SEEDS; seed++) {
    generator random = {.state = seed};
    for (size_t i = 0; i < 2; i++) {
      fb_module module = random_module(&random, i, 60);
      forged_shard shard = random_shard(&random, &module);
      save(i ? "b" : "a", tally_of(&module, &shard, 1));
      merge(i ? "mb" : "ma", PATHS(i ? "b" : "a"));
    }
    fb_arena_free(&random.arena);
    merge("steps", PATHS("ma", "mb", "ma"));
    merge("once", PATHS("a", "b", "ma"));
    assert_same_bytes("steps", "once");
    grown += chunking_of("ma") == chunking_of("mb") && chunking_of("ma") < chunking_of("once");
  }
  assert_true(grown > 0);
}

static fb_profile *open_lean(const char *const *paths, size_t count) {
  fb_options options = {.size = sizeof options, .copies = true, .lean = true};
  fb_profile *profile = NULL;
  assert_int_equal(fb_profile_open(paths, count, &options, &profile, NULL), FB_OK);
  return profile;
}

TEST(a_lean_profile_is_written_whole_and_gets_no_leaner) {
  for (uint64_t seed = 0; seed < SEEDS; seed++) {
    save_four_runs(seed);
    fb_profile *lean = open_lean(PATHS("a", "b", "c", "d"), 4);
    assert_int_equal(fb_profile_write(lean, "lean", NULL), FB_OK);
    fb_profile *again = open_lean(PATHS("lean"), 1);
    char *before = describe_profile(lean);
    char *after = describe_profile(again);
    assert_string_equal(before, after);
    free(before);
    free(after);
    fb_profile_close(lean);
    fb_profile_close(again);
  }
}

/* Template instances have long names that differ only near their ends. */
TEST(a_lean_file_keeps_names_with_long_common_starts) {
  enum { FUNCTIONS = 20, STEP = 128 };
  static char names[FUNCTIONS][FUNCTIONS * STEP + 2];
  generator random = {.state = 2};
  fb_module module = random_module(&random, 1, FUNCTIONS);
  for (size_t i = 0; i < FUNCTIONS; i++) {
    memset(names[i], 'a', i * STEP);
    names[i][i * STEP] = i % 2 ? 'b' : 'a';
    ((fb_source_function *)module.functions)[i].identity.name = names[i];
  }
  forged_shard shard = random_shard(&random, &module);
  save("t", tally_of(&module, &shard, 1));
  fb_arena_free(&random.arena);
  fb_profile *lean = open_lean(PATHS("t"), 1);
  assert_int_equal(fb_profile_write(lean, "lean", NULL), FB_OK);
  fb_profile_close(lean);
  lean = open_paths(PATHS("lean"));
  for (size_t i = 0; i < FUNCTIONS; i++)
    assert_string_equal(fb_function_identity(only_function(lean, names[i]))->name, names[i]);
}

TEST(encoding_is_deterministic) {
  generator first = {.state = 7};
  generator second = {.state = 7};
  fb_module modules[] = {random_module(&first, 1, 200), random_module(&second, 1, 200)};
  save("a", encode_module(&modules[0]));
  save("b", encode_module(&modules[1]));
  assert_same_bytes("a", "b");
  fb_arena_free(&first.arena);
  fb_arena_free(&second.arena);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      IN_FOLDER(both_forms_give_what_the_model_does),
      IN_FOLDER(order_and_grouping_do_not_change_a_byte),
      IN_FOLDER(the_files_of_a_build_count_as_one_file),
      IN_FOLDER(merged_files_of_one_build_share_layouts_but_not_counts),
      IN_FOLDER(merged_files_of_other_programs_may_have_the_same_chunks),
      IN_FOLDER(a_lean_profile_is_written_whole_and_gets_no_leaner),
      IN_FOLDER(a_lean_file_keeps_names_with_long_common_starts),
      IN_FOLDER(encoding_is_deterministic),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
