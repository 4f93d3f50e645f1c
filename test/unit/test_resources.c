/* Tests what the reader costs, in bytes rather than time, and what it does when memory runs out.
 * The linker sends the library's allocations and reads through the wrappers below. */
#include "random_module.h"
#include "support.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

static size_t bytes_read;
static size_t bytes_allocated;
static size_t allocations_left = SIZE_MAX; /* After this many allocations, exactly one fails. */

static bool may_allocate(size_t size) {
  bytes_allocated += size;
  if (allocations_left-- != 0)
    return true;
  errno = ENOMEM;
  return false;
}

void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *old, size_t size);
ssize_t __real_pread(int file, void *bytes, size_t size, off_t offset);

void *__wrap_malloc(size_t size) {
  return may_allocate(size) ? __real_malloc(size) : NULL;
}

void *__wrap_calloc(size_t count, size_t size) {
  return may_allocate(count * size) ? __real_calloc(count, size) : NULL;
}

void *__wrap_realloc(void *old, size_t size) {
  return may_allocate(size) ? __real_realloc(old, size) : NULL;
}

void *__wrap_reallocarray(void *old, size_t count, size_t size) {
  return __wrap_realloc(old, count * size);
}

ssize_t __wrap_pread(int file, void *bytes, size_t size, off_t offset) {
  bytes_read += size;
  return __real_pread(file, bytes, size, offset);
}

static void save_random(const char *path, uint32_t function_count) {
  generator random = {.state = function_count};
  fb_module module = random_module(&random, 1, function_count);
  forged_shard shard = random_shard(&random, &module);
  save(path, tally_of(&module, &shard, 1));
  fb_arena_free(&random.arena);
}

static size_t bytes_read_to_find_one_of(uint32_t function_count) {
  save_random("t", function_count);
  merge("m", PATHS("t"));
  bytes_read = 0;
  const fb_function *const *found = NULL;
  size_t count = 0;
  assert_int_equal(fb_profile_find(open_paths(PATHS("m")), "f7", &found, &count, NULL), FB_OK);
  assert_int_equal(count, 2);
  return bytes_read;
}

TEST(a_lookup_reads_no_more_from_a_large_file) {
  size_t from_small = bytes_read_to_find_one_of(100);
  assert_in_range(bytes_read_to_find_one_of(5000), 1, 2 * from_small);
}

TEST(a_search_by_checksum_reads_little) {
  enum { FUNCTIONS = 5000, SHARERS = 2 };
  generator random = {.state = 1};
  fb_module module = random_module(&random, 1, FUNCTIONS);
  for (uint32_t i = 0; i < FUNCTIONS; i++)
    ((fb_source_function *)module.functions)[i].identity.checksum = i % (FUNCTIONS / SHARERS);
  forged_shard shard = random_shard(&random, &module);
  save("t", tally_of(&module, &shard, 1));
  fb_arena_free(&random.arena);
  merge("m", PATHS("t"));
  fb_profile *profiles[] = {open_paths(PATHS("t")), open_paths(PATHS("m"))};
  size_t total = 0;
  for (uint64_t checksum = 0; checksum < FUNCTIONS / SHARERS; checksum++) {
    const fb_function *const *found = NULL;
    size_t counts[2];
    bytes_read = 0;
    for (size_t i = 0; i < 2; i++)
      assert_int_equal(fb_profile_find_checksum(profiles[i], checksum, &found, &counts[i], NULL),
                       FB_OK);
    assert_int_equal(counts[0], counts[1]);
    assert_in_range(bytes_read, 1, 40000);
    total += counts[0];
  }
  assert_true(total > FUNCTIONS / 10);
}

static size_t bytes_allocated_to_sum(const char *path, size_t times) {
  const char *paths[101] = {0};
  for (size_t i = 0; i < times; i++)
    paths[i] = path;
  bytes_allocated = 0;
  open_paths(paths);
  return bytes_allocated;
}

TEST(further_runs_of_a_build_are_not_decoded_again) {
  save_random("t", 100);
  size_t for_one = bytes_allocated_to_sum("t", 1);
  assert_in_range(bytes_allocated_to_sum("t", 100), for_one, 2 * for_one);
}

/* Returns whether an allocation was made to fail. */
static bool merge_with_failure(const char *const *paths, size_t allocations) {
  fb_profile *profile = NULL;
  fb_error error;
  allocations_left = allocations;
  fb_status status = try_open(paths, &profile, &error);
  if (status == FB_OK)
    status = fb_profile_write(profile, "out", &error);
  bool failed = allocations_left > allocations;
  allocations_left = SIZE_MAX;
  fb_profile_close(profile);
  assert_int_equal(status, failed ? FB_ERR_NOMEM : FB_OK);
  assert_true(!failed || strstr(error.message, ": out of memory"));
  return failed;
}

TEST(any_failed_allocation_is_reported) {
  assert_int_equal(mkdir("in", 0777), 0);
  save_plain_sample("in/tally");
  merge("in/merged", PATHS("in/tally"));
  save("in/declared",
       declared_tally(sample_shard(), sample_declarations, sample_declarations_size));
  save("in/open64", export_open64(open_paths(PATHS("in/merged")), 0, &(open64_losses){0}));
  assert_int_equal(mkdir("sums", 0777), 0);
  merge("sums/one", PATHS("in/tally"));
  merge("sums/all", PATHS("in"));
  for (const char *const *path = PATHS("in", "in/merged", "sums"); *path; path++) {
    size_t allocations = 0;
    while (merge_with_failure(PATHS(*path), allocations))
      allocations++;
    assert_true(allocations > 10);
    assert_same_profiles(PATHS("out"), PATHS(*path));
  }
}

/* A failure may come after part of the chunk has been added. */
TEST(a_lookup_that_failed_can_be_tried_again) {
  save_plain_sample("t");
  merge("m", PATHS("t"));
  size_t allocations = 0;
  for (fb_status status = FB_ERR_NOMEM; status != FB_OK; allocations++) {
    fb_options options = {.size = sizeof options, .copies = true};
    fb_profile *profile = NULL;
    const fb_function *const *found = NULL;
    size_t count = 0;
    assert_int_equal(fb_profile_open(PATHS("m"), 1, &options, &profile, NULL), FB_OK);
    allocations_left = allocations;
    status = fb_profile_find(profile, "leaf", &found, &count, NULL);
    allocations_left = SIZE_MAX;
    assert_int_equal(fb_profile_write(profile, "out", NULL), FB_OK);
    assert_same_bytes("out", "m");
    fb_profile_close(profile);
  }
  assert_true(allocations > 10);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      IN_FOLDER(a_lookup_reads_no_more_from_a_large_file),
      IN_FOLDER(a_search_by_checksum_reads_little),
      IN_FOLDER(further_runs_of_a_build_are_not_decoded_again),
      IN_FOLDER(a_lookup_that_failed_can_be_tried_again),
      IN_FOLDER(any_failed_allocation_is_reported),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
