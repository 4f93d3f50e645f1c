#include "support.h"

#include <ftw.h>
#include <limits.h>
#include <unistd.h>

enum { MOST_PROFILES = 8 };

char warnings[4096];
static char folder[PATH_MAX];
static fb_profile *profiles[MOST_PROFILES];
static size_t profile_count;

int enter_folder(void **state) {
  (void)state;
  const char *parent = getenv("TMPDIR");
  snprintf(folder, sizeof folder, "%s/instr-unit-XXXXXX",
           parent && *parent == '/' ? parent : "/tmp");
  return mkdtemp(folder) ? chdir(folder) : -1;
}

static int remove_one(const char *path, const struct stat *status, int type, struct FTW *walk) {
  (void)status, (void)type, (void)walk;
  return remove(path);
}

int leave_folder(void **state) {
  (void)state;
  while (profile_count)
    fb_profile_close(profiles[--profile_count]);
  return nftw(folder, remove_one, 8, FTW_DEPTH | FTW_PHYS);
}

static void note_warning(void *context, const char *message) {
  size_t used = strlen(context);
  snprintf((char *)context + used, sizeof warnings - used, "%s\n", message);
}

static fb_status open_list(const char *const *paths, fb_profile **profile, fb_error *error) {
  size_t count = 0;
  while (paths[count])
    count++;
  warnings[0] = '\0';
  fb_options options = {
      .size = sizeof options, .copies = true, .warn = note_warning, .context = warnings};
  return fb_profile_open(paths, count, &options, profile, error);
}

fb_status try_open(const char *const *paths, fb_profile **profile, fb_error *error) {
  const fb_function *const *functions = NULL;
  size_t count = 0;
  fb_status status = open_list(paths, profile, error);
  return status ? status : fb_profile_functions(*profile, &functions, &count, error);
}

static fb_profile *must_open(const char *const *paths) {
  fb_profile *profile = NULL;
  fb_error error;
  if (open_list(paths, &profile, &error) != FB_OK)
    fail_msg("%s", error.message);
  return profile;
}

fb_profile *open_paths(const char *const *paths) {
  REQUIRE(profile_count < MOST_PROFILES);
  fb_profile *profile = must_open(paths);
  profiles[profile_count++] = profile;
  return profile;
}

void save(const char *path, fb_buffer bytes) {
  write_file(path, &bytes);
  fb_buffer_free(&bytes);
}

void save_sample(const char *path, const sample *made, forged_shard shard) {
  save(path, tally_of(&made->module, &shard, 1));
}

void save_plain_sample(const char *path) {
  sample made;
  make_sample(&made);
  save_sample(path, &made, sample_shard());
}

void merge(const char *output, const char *const *paths) {
  fb_profile *profile = must_open(paths);
  assert_int_equal(fb_profile_write(profile, output, NULL), FB_OK);
  fb_profile_close(profile);
}

const fb_function *only_function(fb_profile *profile, const char *name) {
  const fb_function *const *functions = NULL;
  size_t count = 0;
  assert_int_equal(fb_profile_find(profile, name, &functions, &count, NULL), FB_OK);
  assert_int_equal(count, 1);
  return functions[0];
}

const fb_record *first_record(const fb_function *function, fb_kind kind) {
  const fb_table *table = fb_function_find_table(function, kind);
  assert_true(table->record_count > 0);
  return table->records;
}

void assert_refused(const char *const *paths, fb_status status, const char *message) {
  fb_profile *profile = NULL;
  fb_error error = {"accepted"};
  fb_status actual = try_open(paths, &profile, &error);
  fb_profile_close(profile);
  if (!strstr(error.message, message))
    fail_msg("wanted \"%s\", got \"%s\"", message, error.message);
  assert_int_equal(actual, status);
}

void assert_same_bytes(const char *left, const char *right) {
  fb_buffer files[] = {read_file(left), read_file(right)};
  assert_int_equal(files[0].size, files[1].size);
  assert_memory_equal(files[0].bytes, files[1].bytes, files[0].size);
  fb_buffer_free(&files[0]);
  fb_buffer_free(&files[1]);
}

static char *describe(const char *const *paths) {
  fb_profile *profile = must_open(paths);
  char *text = describe_profile(profile);
  fb_profile_close(profile);
  return text;
}

void assert_same_profiles(const char *const *left, const char *const *right) {
  char *texts[] = {describe(left), describe(right)};
  assert_string_equal(texts[0], texts[1]);
  free(texts[0]);
  free(texts[1]);
}
