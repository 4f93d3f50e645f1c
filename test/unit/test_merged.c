/* Tests merging, and the format of the merged file. */
#include "merged/graph_codec.h"
#include "merged/sparse_cells.h"
#include "random_module.h"
#include "support.h"
#include "support/compress.h"

static fb_buffer merged_sample(void) {
  save_plain_sample("t");
  merge("good", PATHS("t"));
  return read_file("good");
}

static void sample_pieces(fb_buffer pieces[PIECES]) {
  fb_buffer file = merged_sample();
  split_merged(&file, pieces);
  fb_buffer_free(&file);
}

/* People keep merged files for months. This one must never be regenerated. */
TEST(a_stored_file_stays_readable) {
  save_plain_sample("t");
  assert_same_profiles(PATHS(STORED_FILE), PATHS("t"));
  merge("step", PATHS(STORED_FILE));
  merge("steps", PATHS("step", "step"));
  merge("once", PATHS(STORED_FILE, STORED_FILE));
  assert_same_bytes("once", "steps");
}

TEST(every_cut_is_refused_at_open) {
  fb_buffer file = merged_sample();
  while (file.size--) {
    write_file("bad", &file);
    fb_profile *profile = NULL;
    assert_int_equal(fb_profile_open(PATHS("bad"), 1, NULL, &profile, NULL), FB_ERR_FORMAT);
    assert_null(profile);
  }
  fb_buffer_free(&file);
}

TEST(every_flipped_bit_is_refused_alone_and_beside_others) {
  fb_buffer file = merged_sample();
  for (size_t bit = 0; bit < 8 * file.size; bit++) {
    file.bytes[bit / 8] ^= 1U << bit % 8;
    write_file("bad", &file);
    fb_status status =
        bit / 32 == offsetof(fb_file_prefix, version) / 4 ? FB_ERR_VERSION : FB_ERR_FORMAT;
    assert_refused(PATHS("bad"), status, "bad: ");
    assert_refused(PATHS("good", "bad"), status, "bad: ");
    file.bytes[bit / 8] ^= 1U << bit % 8;
  }
  fb_put_number(&file, 0);
  save("bad", file);
  assert_refused(PATHS("bad"), FB_ERR_FORMAT, "bytes after its end");
}

TEST(a_lookup_never_gives_altered_counts) {
  fb_buffer file = merged_sample();
  size_t noticed = 0;
  for (size_t i = 0; i < file.size; i++) {
    file.bytes[i] ^= 4;
    write_file("bad", &file);
    file.bytes[i] ^= 4;
    fb_profile *profile = NULL;
    const fb_function *const *found = NULL;
    size_t count = 0;
    if (fb_profile_open(PATHS("bad"), 1, NULL, &profile, NULL) != FB_OK)
      continue;
    if (fb_profile_find(profile, "leaf", &found, &count, NULL) == FB_OK)
      assert_int_equal(first_record(only_function(profile, "leaf"), FB_BRANCH)->counts[0], 67);
    else
      noticed++;
    fb_profile_close(profile);
  }
  assert_true(noticed > sizeof(fb_index_entry));
  fb_buffer_free(&file);
}

TEST(damaged_sources_draw_a_warning_when_asked_for) {
  fb_buffer file = merged_sample();
  const fb_section *sections = (const fb_section *)(file.bytes + sizeof(fb_merged_header));
  file.bytes[sections[FB_SECTION_SOURCES].offset] ^= 1;
  save("bad", file);
  size_t count = 1;
  fb_profile_sources(open_paths(PATHS("bad")), &count);
  assert_int_equal(count, 0);
  assert_string_equal(warnings, "bad: damaged: a section fails its checksum\n");
}

TEST(sums_saturate) {
  sample made;
  make_sample(&made);
  uint64_t large = (UINT64_C(1) << 62) - 1;
  forged_shard shard = {.counters = {large, large, large},
                        .values[1].cells[0] = value_cell(3, large)};
  save_sample("t", &made, shard);
  merge("four", PATHS("t", "t", "t", "t"));
  assert_int_equal(fb_function_invocations(only_function(open_paths(PATHS("four")), "leaf")),
                   4 * large);
  merge("five", PATHS("four", "t"));
  fb_profile *profile = open_paths(PATHS("five"));
  const fb_function *leaf = only_function(profile, "leaf");
  assert_int_equal(fb_function_invocations(leaf), UINT64_MAX);
  assert_int_equal(first_record(leaf, FB_BRANCH)->counts[FB_TAKEN], UINT64_MAX);
  assert_int_equal(first_record(leaf, FB_VALUE)->entries[0].count, UINT64_MAX);
  assert_int_equal(fb_profile_summary(profile)->total_count, UINT64_MAX);
}

TEST(functions_that_differ_in_identity_stay_apart) {
  sample made;
  make_sample(&made);
  save_sample("a", &made, sample_shard());
  made.functions[0].identity.checksum++;
  save_sample("b", &made, sample_shard());
  made.functions[0].identity.unit++;
  save_sample("c", &made, sample_shard());
  made.functions[0].identity.position.file = "other/a.c";
  save_sample("d", &made, sample_shard());
  merge("m", PATHS("a", "b", "c", "d"));
  fb_profile *profile = open_paths(PATHS("m"));
  const fb_function *const *found = NULL;
  size_t count = 0;
  assert_int_equal(fb_profile_find(profile, "leaf", &found, &count, NULL), FB_OK);
  assert_int_equal(count, 4);
  assert_int_equal(fb_function_invocations(only_function(profile, "main")), 4);
  assert_int_equal(fb_profile_find(profile, "lea", &found, &count, NULL), FB_OK);
  assert_int_equal(count, 0);
}

TEST(the_hottest_shape_is_found_and_summarised) {
  sample made;
  make_sample(&made);
  save_sample("a", &made, sample_shard());
  made.tables[3].shape = 9;
  save_sample("b", &made, sample_shard());
  fb_profile *profile = open_paths(PATHS("a", "b", "b"));
  const fb_function *leaf = only_function(profile, "leaf");
  assert_int_equal(fb_function_table_count(leaf), 5);
  assert_int_equal(fb_function_find_table(leaf, FB_BLOCK)->shape, 9);
  assert_int_equal(first_record(leaf, FB_BRANCH)->counts[FB_TAKEN], 3 * 67);
  assert_int_equal(fb_profile_summary(profile)->total_count, 2 * 220);
}

TEST(a_known_position_beats_an_unknown_one) {
  sample made;
  make_sample(&made);
  save_sample("known", &made, sample_shard());
  made.branch.position.line = made.functions[0].identity.position.line = 0;
  save_sample("unknown", &made, sample_shard());
  const fb_function *leaf = only_function(open_paths(PATHS("unknown", "known")), "leaf");
  assert_int_equal(first_record(leaf, FB_BRANCH)->position.line, 2);
  assert_int_equal(fb_function_identity(leaf)->position.line, 1);
}

TEST(the_summary_has_the_cutoffs_of_llvm) {
  sample made;
  make_sample(&made);
  save_sample("t", &made, (forged_shard){.counters = {[OWN_CALLS] = 1000, [OWN_TRUE] = 990}});
  const fb_summary *summary = fb_profile_summary(open_paths(PATHS("t")));
  assert_int_equal(summary->function_count, 2);
  assert_int_equal(summary->block_count, 3);
  assert_int_equal(summary->total_count, 2000);
  assert_int_equal(summary->max_block_count, 1000);
  assert_int_equal(summary->max_invocations, 1000);
  assert_int_equal(summary->cutoff_count, 16);
  for (size_t i = 0; i < summary->cutoff_count; i++) {
    static const uint64_t counts[] = {1000, 990, 10};
    const fb_cutoff *cutoff = &summary->cutoffs[i];
    size_t last = (cutoff->share > 500000) + (cutoff->share > 995000);
    assert_int_equal(cutoff->min_count, counts[last]);
    assert_int_equal(cutoff->block_count, last + 1);
  }
}

TEST(a_value_that_is_never_hottest_in_a_run_can_be_so_in_the_sum) {
  sample made;
  make_sample(&made);
  for (int run = 0; run < 20; run++) {
    forged_shard shard = {.counters[OWN_DIVISIONS] = 1000, .values[1].cells[0] = value_cell(-1, 1)};
    for (int i = 1; i < INSTR_TABLE_SIZE; i++)
      shard.values[1].cells[i] = value_cell(100 * run + i, 5);
    save_sample("t", &made, shard);
    merge("m", run ? PATHS("m", "t") : PATHS("t"));
  }
  const fb_record *value = first_record(only_function(open_paths(PATHS("m")), "leaf"), FB_VALUE);
  assert_int_equal(value->entry_count, 1 + 20 * 15);
  assert_int_equal(value->entries[0].value, -1);
  assert_int_equal(value->entries[0].count, 20);
}

TEST(computed_gotos_take_little_room) {
  enum { LABELS = 250 };
  fb_entry labels[LABELS];
  fb_record gotos[LABELS];
  for (uint32_t i = 0; i < LABELS; i++) {
    labels[i] = (fb_entry){.value = 10 * i + i * i % 7, .count = i == 9};
    gotos[i] =
        (fb_record){.position = {"a.c", 10 * i, 3}, .entry_count = LABELS, .entries = labels};
  }
  sample made;
  make_sample(&made);
  made.tables[4] = (fb_table){FB_COMPGOTO, LABELS, 0, gotos};
  save_sample("t", &made, sample_shard());
  merge("m", PATHS("t"));
  assert_same_profiles(PATHS("m"), PATHS("t"));
  fb_buffer file = read_file("m");
  assert_in_range(file.size, 1, LABELS * LABELS / 16);
  fb_buffer_free(&file);
}

TEST(new_sections_are_skipped_unless_required) {
  fb_buffer pieces[PIECES];
  sample_pieces(pieces);
  fb_buffer file = forge_merged(pieces, &(fb_section){.kind = 40});
  write_file("new", &file);
  assert_same_profiles(PATHS("new"), PATHS("good"));
  file.bytes[file.size - 1] ^= 1;
  save("new", file);
  assert_refused(PATHS("new"), FB_ERR_FORMAT, "fails its checksum");
  save("new", forge_merged(pieces, &(fb_section){.kind = 40, .flags = FB_SECTION_REQUIRED}));
  assert_refused(PATHS("new"), FB_ERR_VERSION, "newer release");
  free_pieces(pieces);
}

TEST(an_unknown_phase_is_refused) {
  fb_buffer file = merged_sample();
  ((fb_merged_header *)file.bytes)->phases = 1 << FB_PHASES;
  reseal_merged(&file);
  save("late", file);
  assert_refused(PATHS("late"), FB_ERR_VERSION, "newer release");
}

TEST(a_pack_cannot_claim_more_than_deflate_can_give) {
  fb_buffer file = merged_sample();
  const fb_section *sections = (const fb_section *)(file.bytes + sizeof(fb_merged_header));
  const uint8_t large[] = {0xff, 0xff, 0xff, 0x7f};
  memcpy(file.bytes + sections[FB_SECTION_CHUNKS].offset, large, sizeof large);
  reseal_merged(&file);
  save("bad", file);
  assert_refused(PATHS("bad"), FB_ERR_FORMAT, "impossible size");
}

TEST(entries_cannot_exceed_their_total) {
  fb_buffer pieces[PIECES];
  sample_pieces(pieces);
  /* These bytes are the entry of the value -5: it has no name or file, and was seen 6 times. */
  uint8_t *entry = memmem(pieces[PIECE_COUNTS].bytes, pieces[PIECE_COUNTS].size, "\11\0\0\6", 4);
  REQUIRE(entry);
  entry[3] = 120;
  save("bad", forge_merged(pieces, NULL));
  free_pieces(pieces);
  uint64_t totals[2];
  for (int i = 0; i < 2; i++)
    totals[i] =
        *first_record(only_function(open_paths(PATHS(i ? "bad" : "good")), "leaf"), FB_VALUE)
             ->counts;
  assert_int_equal(totals[1], totals[0] - 6 + 120);
}

/* Version 3 stores the total itself, so its entries can contradict it. */
TEST(entries_beyond_a_stored_total_are_refused) {
  fb_buffer stored = read_file(STORED_FILE);
  fb_buffer pieces[PIECES];
  split_merged(&stored, pieces);
  fb_buffer counts = {0};
  REQUIRE(!fb_unpack(pieces[PIECE_COUNTS].bytes, pieces[PIECE_COUNTS].size, &counts));
  uint8_t *entry = memmem(counts.bytes, counts.size, "\11\0\0\6", 4);
  REQUIRE(entry);
  entry[3] = 120;
  pieces[PIECE_COUNTS].size = 0;
  fb_pack(&pieces[PIECE_COUNTS], &counts, FB_PACK_FAST);
  fb_buffer_free(&counts);
  fb_buffer file = forge_merged(pieces, NULL);
  ((fb_merged_header *)file.bytes)->prefix.version = 3;
  reseal_merged(&file);
  save("bad", file);
  assert_refused(PATHS("bad"), FB_ERR_FORMAT, "exceed its total");
  free_pieces(pieces);
  fb_buffer_free(&stored);
}

TEST(cells_of_every_size_and_spacing_come_back) {
  enum { CELLS = 4000 };
  static uint64_t cells[CELLS], sums[CELLS];
  for (size_t bits = 0, at = 0; bits < 64; at += ++bits)
    cells[at] = cells[at + 1] = UINT64_MAX >> bits;
  fb_buffer bytes = {0};
  fb_put_sparse_cells(&bytes, cells, CELLS);
  for (uint64_t weight = 1; weight <= 2; weight++) {
    fb_cursor in = {.next = bytes.bytes, .end = bytes.bytes + bytes.size};
    fb_add_sparse_cells(&in, sums, CELLS, weight);
    assert_null(fb_cursor_finish(&in));
  }
  for (size_t i = 0; i < CELLS; i++)
    assert_int_equal(sums[i], cells[i] > UINT64_MAX / 3 ? UINT64_MAX : 3 * cells[i]);
  for (size_t count = CELLS - 32; count <= CELLS + 32; count += 64) {
    static uint64_t more[CELLS + 32];
    fb_cursor in = {.next = bytes.bytes, .end = bytes.bytes + bytes.size};
    fb_add_sparse_cells(&in, more, count, 1);
    assert_non_null(in.problem);
  }
  fb_buffer_free(&bytes);
}

/* Each block leads to the next, to a random one, and to the one as far from the end. */
TEST(a_graph_comes_back_unless_too_many_edges_cross) {
  enum { FEW = 3000, MANY = 9000, EDGES = 3 };
  static fb_record blocks[MANY];
  static fb_entry edges[MANY][EDGES];
  for (uint32_t count = FEW; count <= MANY; count += MANY - FEW) {
    for (uint32_t i = 0; i < count; i++) {
      edges[i][0].value = (i + 1) % count;
      edges[i][1].value = (i * i + 7) % count;
      edges[i][2].value = count - 1 - i;
      blocks[i] = (fb_record){.entry_count = EDGES, .entries = edges[i]};
    }
    fb_buffer bytes = {0};
    assert_int_equal(fb_put_graph(&bytes, &(fb_table){FB_BLOCK, count, 0, blocks}), count == FEW);
    fb_arena arena = {0};
    fb_cursor in = {.next = bytes.bytes, .end = bytes.bytes + bytes.size, .arena = &arena};
    fb_table graph = fb_get_graph(&in, (fb_position){"", 0, 0}).table;
    assert_int_equal(graph.record_count, count == FEW ? FEW : 0);
    for (uint32_t i = 0; i < graph.record_count; i++)
      for (uint32_t j = 0; j < EDGES; j++)
        assert_int_equal(graph.records[i].entries[j].value, edges[i][j].value);
    fb_arena_free(&arena);
    fb_buffer_free(&bytes);
  }
}

TEST(a_function_may_have_very_many_tables) {
  enum { SHAPES = 70 };
  sample made;
  make_sample(&made);
  for (int i = 0; i < SHAPES; i++) {
    char path[16];
    snprintf(path, sizeof path, "t%d", i);
    made.tables[0].shape = (uint64_t)i;
    save_sample(path, &made, sample_shard());
  }
  merge(".m", PATHS("."));
  assert_true(fb_function_table_count(only_function(open_paths(PATHS(".m")), "leaf")) > SHAPES);
  assert_same_profiles(PATHS(".m"), PATHS("."));
  merge(".one", PATHS("t0"));
  assert_same_profiles(PATHS(".m", ".one"), PATHS(".", "t0"));
}

TEST(damage_in_the_last_part_keeps_the_whole_file_out) {
  fb_buffer pieces[PIECES];
  sample_pieces(pieces);
  pieces[PIECE_COPIES].size--;
  save("bad", forge_merged(pieces, NULL));
  free_pieces(pieces);
  assert_same_profiles(PATHS("good", "t"), PATHS("."));
  assert_non_null(strstr(warnings, "./bad: damaged: "));
}

/* The sample has one chunk. Here most chunks are added before the damaged one is reached. */
TEST(damage_in_the_last_chunk_keeps_the_whole_file_out) {
  generator random = {.state = 5};
  fb_module module = random_module(&random, 1, 400);
  forged_shard shard = random_shard(&random, &module);
  save("t", tally_of(&module, &shard, 1));
  fb_arena_free(&random.arena);
  merge("good", PATHS("t"));
  fb_buffer file = read_file("good");
  const fb_section *sections = (const fb_section *)(file.bytes + sizeof(fb_merged_header));
  assert_true(sections[FB_SECTION_INDEX].size > sizeof(fb_index_entry));
  file.bytes[sections[FB_SECTION_CHUNKS].offset + sections[FB_SECTION_CHUNKS].size - 1] ^= 1;
  save("late", file);
  assert_same_profiles(PATHS("good", "t"), PATHS("."));
  assert_non_null(strstr(warnings, "./late: damaged: "));
}

static void count_files(void *seen, size_t done, size_t count) {
  assert_int_equal(done, ++*(size_t *)seen);
  assert_in_range(done, 1, count);
}

static void merge_weighted(const char *const *paths, const uint64_t *weights, size_t count) {
  size_t seen = 0;
  fb_options options = {.size = sizeof options,
                        .copies = true,
                        .context = &seen,
                        .weights = weights,
                        .progress = count_files};
  fb_profile *profile = NULL;
  assert_int_equal(fb_profile_open(paths, count, &options, &profile, NULL), FB_OK);
  assert_int_equal(fb_profile_write(profile, "weighted", NULL), FB_OK);
  assert_int_equal(seen, count);
  fb_profile_close(profile);
}

TEST(a_weight_is_like_repeating_a_path) {
  save_plain_sample("t");
  merge("m", PATHS("t"));
  merge_weighted(PATHS("t", "m", "t", "t", "m"), (uint64_t[]){2, 3, 1, 0, 0}, 5);
  assert_same_profiles(PATHS("weighted"), PATHS("t", "t", "t", "t", "t", "t"));
  for (const char *const *path = PATHS("t", "m"); *path; path++) {
    merge_weighted(path, (uint64_t[]){UINT64_MAX / 2}, 1);
    const fb_function *leaf = only_function(open_paths(PATHS("weighted")), "leaf");
    assert_int_equal(first_record(leaf, FB_VALUE)->entries[0].count, UINT64_MAX);
  }
}

TEST(checksums_and_base_names_are_found_in_every_form) {
  sample made;
  make_sample(&made);
  made.module.source = "src/a.c";
  save_sample("t", &made, (forged_shard){.counters[OWN_CALLS] = 1});
  merge("m", PATHS("t"));
  fb_buffer file = read_file("m");
  fb_buffer pieces[PIECES];
  split_merged(&file, pieces);
  save("keyless", forge_merged(pieces, NULL));
  free_pieces(pieces);
  fb_buffer_free(&file);
  for (const char *const *path = PATHS("t", "m", "keyless"); *path; path++) {
    fb_profile *profile = open_paths(PATHS(*path));
    assert_true(fb_profile_has_source(profile, "a.c"));
    assert_false(fb_profile_has_source(profile, "src"));
    const fb_function *const *found = NULL;
    size_t count = 0;
    assert_int_equal(fb_profile_find_checksum(profile, 11, &found, &count, NULL), FB_OK);
    assert_int_equal(count, 1);
    assert_int_equal(fb_function_invocations(found[0]), 1);
    assert_int_equal(fb_profile_find_checksum(profile, SAMPLE_MAIN_CHECKSUM, &found, &count, NULL),
                     FB_OK);
    assert_int_equal(count, 0);
  }
}

TEST(late_functions_stay_apart) {
  sample made;
  make_sample(&made);
  save_sample("source", &made, sample_shard());
  made.functions[0].identity.flags |= FB_FUNCTION_LATE;
  made.functions[1].identity.flags |= FB_FUNCTION_LATE;
  save_sample("late", &made, sample_shard());
  merge("m", PATHS("source", "late"));
  assert_same_profiles(PATHS("m"), PATHS("source"));
  assert_int_equal(fb_profile_phases(open_paths(PATHS("late"))), 1 << FB_PHASE_LATE);
  fb_profile *profile = open_paths(PATHS("m"));
  assert_int_equal(fb_profile_phases(profile), 1 << FB_PHASE_SOURCE | 1 << FB_PHASE_LATE);
  const fb_function *const *found = NULL;
  size_t count = 0;
  assert_int_equal(fb_profile_find(profile, "leaf", &found, &count, NULL), FB_OK);
  assert_int_equal(count, 2);
  assert_int_equal(fb_profile_late_functions(profile, &found, &count, NULL), FB_OK);
  assert_int_equal(count, 2);
  assert_int_equal(fb_function_phase(found[0]), FB_PHASE_LATE);
  assert_int_equal(fb_function_invocations(found[0]), 110);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      IN_FOLDER(a_stored_file_stays_readable),
      IN_FOLDER(every_cut_is_refused_at_open),
      IN_FOLDER(every_flipped_bit_is_refused_alone_and_beside_others),
      IN_FOLDER(a_lookup_never_gives_altered_counts),
      IN_FOLDER(damaged_sources_draw_a_warning_when_asked_for),
      IN_FOLDER(sums_saturate),
      IN_FOLDER(a_weight_is_like_repeating_a_path),
      IN_FOLDER(checksums_and_base_names_are_found_in_every_form),
      IN_FOLDER(late_functions_stay_apart),
      IN_FOLDER(functions_that_differ_in_identity_stay_apart),
      IN_FOLDER(the_hottest_shape_is_found_and_summarised),
      IN_FOLDER(a_known_position_beats_an_unknown_one),
      IN_FOLDER(the_summary_has_the_cutoffs_of_llvm),
      IN_FOLDER(a_value_that_is_never_hottest_in_a_run_can_be_so_in_the_sum),
      IN_FOLDER(computed_gotos_take_little_room),
      IN_FOLDER(new_sections_are_skipped_unless_required),
      IN_FOLDER(an_unknown_phase_is_refused),
      IN_FOLDER(a_pack_cannot_claim_more_than_deflate_can_give),
      IN_FOLDER(entries_cannot_exceed_their_total),
      IN_FOLDER(entries_beyond_a_stored_total_are_refused),
      IN_FOLDER(cells_of_every_size_and_spacing_come_back),
      IN_FOLDER(a_graph_comes_back_unless_too_many_edges_cross),
      IN_FOLDER(a_function_may_have_very_many_tables),
      IN_FOLDER(damage_in_the_last_part_keeps_the_whole_file_out),
      IN_FOLDER(damage_in_the_last_chunk_keeps_the_whole_file_out),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
