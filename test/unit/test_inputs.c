/* Tests which files are read, and how the output is written. */
#include "support.h"

#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static uint64_t runs_in(const char *const *paths) {
  return fb_function_invocations(only_function(open_paths(paths), "main"));
}

static void save_text(const char *path, const char *text) {
  fb_buffer bytes = {0};
  fb_put_bytes(&bytes, text, strlen(text));
  save(path, bytes);
}

TEST(a_folder_gives_its_own_finished_feedback_files) {
  assert_int_equal(mkdir("inner.instr", 0777) | mkfifo("pipe.instr", 0666), 0);
  const char *const *names =
      PATHS("a.instr", "renamed", ".hidden.instr", "b.instr.tmp", "inner.instr/c.instr");
  for (; *names; names++)
    save_plain_sample(*names);
  save_text("README", "These are the profiles.");
  size_t count = 0;
  const char *const *inputs = fb_profile_inputs(open_paths(PATHS(".")), &count);
  assert_int_equal(count, 2);
  assert_string_equal(inputs[0], "./a.instr");
  assert_string_equal(inputs[1], "./renamed");
  assert_string_equal(warnings, "");
}

TEST(a_damaged_file_in_a_folder_draws_a_warning) {
  save_plain_sample("a.instr");
  save_plain_sample("cut");
  assert_int_equal(truncate("cut", 500), 0);
  save_text("empty.instr", "");
  assert_int_equal(runs_in(PATHS("./")), 1);
  assert_string_equal(warnings, "./empty.instr: not a feedback file\n"
                                "./cut: damaged: the file is cut short\n");
}

TEST(a_damaged_file_adds_nothing) {
  save_plain_sample("good");
  sample made;
  make_sample(&made);
  made.functions[0].identity.name = made.module.source = "other";
  save_sample("bad", &made, (forged_shard){.counters[OWN_TRUE] = UINT64_C(1) << 63});
  make_sample(&made);
  forged_shard late_damage = sample_shard();
  late_damage.targets[1].values.cells[9].hits = UINT64_C(1) << 63;
  save_sample("of-the-same-build", &made, late_damage);
  assert_same_profiles(PATHS("."), PATHS("good"));
}

TEST(each_path_must_give_feedback) {
  save_plain_sample("good");
  save_text("text", "Not feedback, though long enough for a header.");
  assert_int_equal(mkdir("empty", 0777) | mkfifo("pipe", 0666), 0);
  assert_refused(PATHS("good", "missing"), FB_ERR_IO, "missing: No such file or directory");
  assert_refused(PATHS("good", "empty"), FB_ERR_IO, "empty: the folder holds no usable feedback");
  assert_refused(PATHS("good", "text"), FB_ERR_FORMAT, "text: not a feedback file");
  assert_refused(PATHS("pipe"), FB_ERR_IO, "pipe: neither a regular file nor a folder");
}

TEST(a_file_named_twice_counts_twice) {
  save_plain_sample("t");
  merge("m", PATHS("t"));
  assert_int_equal(runs_in(PATHS("t", "t")), 2);
  assert_int_equal(runs_in(PATHS("m", "m", ".")), 4);
}

TEST(no_paths_make_an_empty_profile) {
  merge("m", (const char *const[]){NULL});
  assert_int_equal(fb_profile_summary(open_paths(PATHS("m")))->function_count, 0);
}

TEST(options_beyond_their_stated_size_are_ignored) {
  save_plain_sample("t");
  fb_options options = {.size = offsetof(fb_options, copies), .copies = true};
  fb_profile *profile = NULL;
  assert_int_equal(fb_profile_open(PATHS("t"), 1, &options, &profile, NULL), FB_OK);
  assert_int_equal(fb_function_copy_count(only_function(profile, "leaf")), 0);
  fb_profile_close(profile);
}

TEST(the_output_may_be_an_input_or_a_link) {
  save_plain_sample("t");
  merge("m", PATHS("t"));
  merge("m", PATHS("m"));
  merge("m", PATHS("."));
  assert_int_equal(symlink("m", "link"), 0);
  merge("link", PATHS("m", "t"));
  assert_int_equal(runs_in(PATHS("m")), 3);
}

TEST(a_failed_write_leaves_the_old_file_and_nothing_else) {
  save_plain_sample("t");
  assert_int_equal(mkdir("out", 0777), 0);
  save_text("out/m", "old");
  save_text("old", "old");
  fb_profile *profile = open_paths(PATHS("t"));
  struct rlimit usual;
  assert_int_equal(getrlimit(RLIMIT_FSIZE, &usual), 0);
  signal(SIGXFSZ, SIG_IGN);
  fb_error error;
  setrlimit(RLIMIT_FSIZE, &(struct rlimit){100, usual.rlim_max});
  fb_status status = fb_profile_write(profile, "out/m", &error);
  setrlimit(RLIMIT_FSIZE, &usual);
  assert_int_equal(status, FB_ERR_IO);
  assert_string_equal(error.message, "out/m: File too large");
  assert_same_bytes("out/m", "old");
  assert_int_equal(unlink("out/m"), 0);
  assert_int_equal(rmdir("out"), 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      IN_FOLDER(a_folder_gives_its_own_finished_feedback_files),
      IN_FOLDER(a_damaged_file_in_a_folder_draws_a_warning),
      IN_FOLDER(a_damaged_file_adds_nothing),
      IN_FOLDER(each_path_must_give_feedback),
      IN_FOLDER(a_file_named_twice_counts_twice),
      IN_FOLDER(no_paths_make_an_empty_profile),
      IN_FOLDER(options_beyond_their_stated_size_are_ignored),
      IN_FOLDER(the_output_may_be_an_input_or_a_link),
      IN_FOLDER(a_failed_write_leaves_the_old_file_and_nothing_else),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
