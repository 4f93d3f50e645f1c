#include "../unit/invariants.h"
#include "runs.h"
#include "support/count.h"

static void require_pairs(const fb_dead_writes *found) {
  uint64_t total = 0;
  for (size_t i = 0; i < found->pair_count; i++) {
    const fb_dead_pair *pair = &found->pairs[i];
    REQUIRE(pair->bytes && (!i || pair->bytes <= pair[-1].bytes));
    REQUIRE(pair->object && (pair->object_kind == FB_OBJECT_HEAP) == (pair->allocation != NULL));
    require_call_path(pair->dead);
    require_call_path(pair->killing);
    require_call_path(pair->allocation);
    total = fb_add_counts(total, pair->bytes);
  }
  REQUIRE(total == found->dead_bytes);
}

typedef __typeof__(fb_dead_writes_open) opener;

/* A file that is named twice has the same pairs, with twice the bytes. */
static void require_sum(opener *open_runs, const char *path, const fb_dead_writes *once) {
  const fb_dead_writes *twice = NULL;
  REQUIRE(open_runs((const char *[]){path, path}, 2, NULL, &twice, NULL) == FB_OK);
  REQUIRE(twice->pair_count == once->pair_count && twice->thread_count == 2 * once->thread_count);
  REQUIRE(twice->dead_bytes == fb_add_counts(once->dead_bytes, once->dead_bytes));
  REQUIRE(twice->bytes_written == fb_add_counts(once->bytes_written, once->bytes_written));
  fb_dead_writes_close(twice);
}

static void check_reader(opener *open_runs, const char *path) {
  const fb_dead_writes *found = NULL;
  fb_error error;
  fb_status status = open_runs(&path, 1, NULL, &found, &error);
  REQUIRE((status == FB_OK) == (found != NULL));
  if (found) {
    require_pairs(found);
    require_sum(open_runs, path, found);
  } else {
    require_refusal(status, &error, path);
  }
  fb_dead_writes_close(found);
}

int LLVMFuzzerTestOneInput(const uint8_t *input, size_t size) {
  fb_buffer file = {0};
  fb_put_bytes(&file, input, size);
  const char *path = file_with(&file);
  check_reader(fb_dead_writes_open, path);
  check_reader(fb_silent_stores_open, path);
  check_reader(fb_redundant_loads_open, path);
  return 0;
}
