/* Tests version 2 files, declared modules and <instr/open64.h>. The lit tests cover files that
 * Open64 itself wrote. */
#include "open64/file.h"
#include "support.h"

#include <math.h>

static fb_buffer export_of(const char *path, int phase, open64_losses *losses) {
  fb_profile *profile = NULL;
  assert_int_equal(fb_profile_open(&path, 1, NULL, &profile, NULL), FB_OK);
  fb_buffer file = export_open64(profile, phase, losses);
  fb_profile_close(profile);
  return file;
}

static fb_buffer exported_sample(int phase) {
  sample made;
  make_sample(&made);
  for (size_t i = 0; i < 2 && phase == FB_PHASE_LATE; i++)
    made.functions[i].identity.flags |= FB_FUNCTION_LATE;
  save_sample("t", &made, sample_shard());
  return export_of("t", phase, &(open64_losses){0});
}

static Pu_Hdr *first_pu(const fb_buffer *file) {
  return (Pu_Hdr *)(file->bytes + ((const Fb_Hdr *)file->bytes)->fb_pu_hdr_offset);
}

TEST(an_export_reads_back_with_its_targets_named) {
  save("v2", exported_sample(FB_PHASE_SOURCE));
  const fb_function *leaf = only_function(open_paths(PATHS("v2", "v2")), "leaf");
  assert_int_equal(fb_function_identity(leaf)->flags, FB_FUNCTION_FOREIGN);
  assert_string_equal(fb_function_identity(leaf)->position.file, "a.c");
  assert_int_equal(fb_function_invocations(leaf), 220);
  assert_int_equal(first_record(leaf, FB_BRANCH)->counts[FB_NOT_TAKEN], 86);
  assert_int_equal(first_record(leaf, FB_VALUE)->entries[1].value, -5);
  assert_string_equal(first_record(leaf, FB_ICALL)->entries[0].name, "leaf");
  assert_string_equal(first_record(leaf, FB_ICALL)->entries[1].name, "main");
}

TEST(the_late_phase_is_exported_as_edges) {
  save("cg", exported_sample(FB_PHASE_LATE));
  fb_profile *profile = open_paths(PATHS("cg"));
  const fb_function *leaf = only_function(profile, "leaf");
  assert_int_equal(fb_profile_phases(profile), 1 << FB_PHASE_LATE);
  assert_true(fb_function_identity(leaf)->flags & FB_FUNCTION_UNCOUNTED);
  const fb_table *edges = fb_function_find_table(leaf, FB_EDGE);
  assert_int_equal(edges->record_count, 2);
  assert_int_equal(edges->records[0].counts[0], 67);
  assert_int_equal(edges->records[1].counts[0], 43);
}

TEST(an_export_counts_what_it_drops) {
  sample made;
  make_sample(&made);
  save_sample("a", &made, (forged_shard){.counters[OWN_CALLS] = 1});
  made.functions[0].identity.checksum++;
  made.value.name = "size";
  forged_shard shard = sample_shard();
  shard.counters[MAIN_CALLS] = shard.counters[INLINED_CALLS] = shard.counters[INLINED_TRUE] = 0;
  save_sample("b", &made, shard);
  made.functions[0].identity.flags |= FB_FUNCTION_LATE;
  save_sample("c", &made, shard);
  open64_losses losses = {0};
  save("v2", export_of(".", FB_PHASE_SOURCE, &losses));
  open64_losses wanted = {.other_phases = 1, .namesakes = 1, .records = 4, .target_names = 1};
  assert_memory_equal(&losses, &wanted, sizeof losses);
  assert_int_equal(fb_function_invocations(only_function(open_paths(PATHS("v2")), "leaf")), 10);
}

TEST(every_cut_is_refused) {
  for (int phase = FB_PHASE_SOURCE; phase <= FB_PHASE_LATE; phase += FB_PHASE_LATE) {
    fb_buffer file = exported_sample(phase);
    while (--file.size >= strlen(INSTR_FILE_IDENT)) {
      write_file("bad", &file);
      assert_refused(PATHS("bad"), FB_ERR_FORMAT, "bad: damaged: the file is cut short");
    }
    fb_buffer_free(&file);
  }
}

/* Makes one change to an exported file, and expects the reader to refuse it. The data of the file's
 * first PU starts with its invocation counts. */
#define ASSERT_EXPORT_REFUSED(change, status, message)                                             \
  do {                                                                                             \
    fb_buffer file = exported_sample(FB_PHASE_SOURCE);                                             \
    Fb_Hdr *header = (Fb_Hdr *)file.bytes;                                                         \
    (void)header, (change);                                                                        \
    save("bad", file);                                                                             \
    assert_refused(PATHS("bad"), status, message);                                                 \
  } while (0)

TEST(other_variants_are_refused_with_their_cause) {
  ASSERT_EXPORT_REFUSED(header->fb_pu_hdr_ent_size = 128, FB_ERR_VERSION, "PU header size");
  ASSERT_EXPORT_REFUSED(header->fb_version <<= 24, FB_ERR_VERSION, "byte order");
  ASSERT_EXPORT_REFUSED(header->fb_version = 1, FB_ERR_VERSION, "unsupported format version");
  ASSERT_EXPORT_REFUSED(header->phase_num = FB_PHASE_LATE, FB_ERR_FORMAT, "phase is impossible");
  ASSERT_EXPORT_REFUSED(header->phase_num = -1, FB_ERR_FORMAT, "phase is impossible");
}

TEST(nonsense_is_refused) {
  ASSERT_EXPORT_REFUSED(header->fb_pu_hdr_num = UINT32_MAX, FB_ERR_FORMAT, "an offset in it");
  ASSERT_EXPORT_REFUSED(first_pu(&file)->pu_num_br_entries = 1 << 30, FB_ERR_FORMAT, "an offset");
  ASSERT_EXPORT_REFUSED(first_pu(&file)->pu_name_index = 1000, FB_ERR_FORMAT, "string table");
  ASSERT_EXPORT_REFUSED(file.bytes[file.size - 1] = 'x', FB_ERR_FORMAT, "string table");
  ASSERT_EXPORT_REFUSED(*(int32_t *)(header + 1) = 2, FB_ERR_FORMAT, "no known type");
  ASSERT_EXPORT_REFUSED(((float *)(header + 1))[1] = NAN, FB_ERR_FORMAT, "not a number");
}

TEST(an_unknown_count_makes_the_sum_unknown) {
  fb_buffer file = exported_sample(FB_PHASE_SOURCE);
  write_file("known", &file);
  int32_t *types = (int32_t *)(file.bytes + sizeof(Fb_Hdr));
  types[0] = types[2] = FB_FREQ_TYPE_UNKNOWN;
  save("unknown", file);
  merge("m", PATHS("known", "unknown"));
  const fb_function *leaf = only_function(open_paths(PATHS("m", "known")), "leaf");
  assert_true(fb_function_identity(leaf)->flags & FB_FUNCTION_UNCOUNTED);
  assert_false(fb_count_is_known(first_record(leaf, FB_BRANCH), FB_TAKEN));
  assert_true(fb_count_is_known(first_record(leaf, FB_BRANCH), FB_NOT_TAKEN));
}

TEST(a_pu_has_a_handle_for_each_file_that_holds_it) {
  save("v2", exported_sample(FB_PHASE_SOURCE));
  sample made;
  make_sample(&made);
  save_sample("empty", &made, (forged_shard){0});
  for (const char *const *path = PATHS("v2", "empty", "t"); *path; path++)
    assert_int_equal(Process_Feedback_File(*path, NULL), FB_OK);
  fb_error error;
  assert_int_equal(Process_Feedback_File("missing", &error), FB_ERR_IO);
  assert_string_equal(error.message, "missing: No such file or directory");

  Fb_File_Info_Vector files = Feedback_File_Info[PROFILE_PHASE_BEFORE_VHO];
  assert_int_equal(files.size, 3);
  assert_false(Feedback_Enabled[PROFILE_PHASE_BEFORE_REGION]);
  PU_PROFILE_HANDLE handles[2] = {0};
  assert_int_equal(Get_PU_Profile("leaf", "b/a.c", files, handles, 2), 0);
  assert_int_equal(Get_PU_Profile("leaf", "/a.c", files, handles, 2), 0);
  assert_int_equal(Get_CG_PU_Profile("a.c/leaf", files, handles, 2), 0);
  assert_int_equal(Get_PU_Profile("leaf", "a.c", files, handles, 1), 2);
  assert_null(Get_Branch_Profile(handles[1], 0));
  assert_int_equal(Get_PU_Profile("leaf", ".//a.c", files, handles, 2), 2);
  for (size_t i = 0; i < 2; i++) {
    assert_int_equal(Get_PU_Checksum(handles[i]), 3);
    assert_int_equal(Get_Branch_Profile(handles[i], 0)->freq_taken._value, 67);
    uint64_t target = Get_Icall_Profile(handles[i], 0)->tnv._values[0];
    assert_string_equal(PU_Addr_Name_Map(handles[i], target), "a.c/leaf");
    assert_int_equal(PU_Addr_Pusize_Map(handles[i], target), 7);
    assert_int_equal(PU_Addr_Pusize_Map(handles[i], 1), -1);
  }
  Close_Feedback_Files();
  assert_false(Feedback_Enabled[PROFILE_PHASE_BEFORE_VHO]);
}

static void assert_declaration_refused(const char *declaration, const char *message) {
  fb_buffer labels = {0};
  fb_put_bytes(&labels, sample_declarations, sample_declarations_size);
  fb_put_bytes(&labels, declaration, strlen(declaration) + 1);
  fb_put_bytes(&labels, "", 1);
  save("bad", declared_tally(sample_shard(), labels.bytes, labels.size));
  fb_buffer_free(&labels);
  assert_refused(PATHS("bad"), FB_ERR_FORMAT, message);
}

TEST(declarations_explain_a_module_without_a_table) {
  save("t", declared_tally(sample_shard(), sample_declarations, sample_declarations_size));
  const fb_function *leaf = only_function(open_paths(PATHS("t")), "leaf");
  assert_int_equal(fb_function_invocations(leaf), 10);
  assert_int_equal(first_record(leaf, FB_SWITCH)->entries[1].value, -1);
  assert_int_equal(first_record(leaf, FB_SWITCH)->entries[1].count, 60);
  assert_declaration_refused("\1d,0,0, f", "malformed");
  assert_declaration_refused("\0011,0,0,0,0,1,f", "malformed");
  assert_declaration_refused("\0011,0,0,1f,0,1, f", "counters lie outside");
  assert_declaration_refused("\0016,0,0,0,2,1, f", "values lie outside");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      IN_FOLDER(an_export_reads_back_with_its_targets_named),
      IN_FOLDER(the_late_phase_is_exported_as_edges),
      IN_FOLDER(an_export_counts_what_it_drops),
      IN_FOLDER(every_cut_is_refused),
      IN_FOLDER(other_variants_are_refused_with_their_cause),
      IN_FOLDER(nonsense_is_refused),
      IN_FOLDER(an_unknown_count_makes_the_sum_unknown),
      IN_FOLDER(a_pu_has_a_handle_for_each_file_that_holds_it),
      IN_FOLDER(declarations_explain_a_module_without_a_table),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
