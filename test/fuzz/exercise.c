#include "exercise.h"

#include "../unit/invariants.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static char input_path[PATH_MAX];
static char output_path[PATH_MAX];

static void remove_files(void) {
  unlink(input_path);
  unlink(output_path);
}

static void create_file(char *path) {
  const char *folder = getenv("TMPDIR");
  snprintf(path, PATH_MAX, "%s/instr-fuzz-XXXXXX", folder ? folder : "/tmp");
  int file = mkstemp(path);
  REQUIRE(file >= 0);
  close(file);
}

static fb_profile *open_with_copies(const char *const *paths, size_t count) {
  fb_options options = {.size = sizeof options, .copies = true};
  fb_profile *profile = NULL;
  fb_error error;
  if (fb_profile_open(paths, count, &options, &profile, &error) != FB_OK)
    REQUIRE(!profile && strncmp(error.message, paths[0], strlen(paths[0])) == 0);
  return profile;
}

static void require_round_trip(fb_profile *profile) {
  REQUIRE(fb_profile_write(profile, output_path, NULL) == FB_OK);
  fb_profile *again = open_with_copies((const char *[]){output_path}, 1);
  REQUIRE(again);
  char *before = describe_profile(profile);
  char *after = describe_profile(again);
  REQUIRE(strcmp(before, after) == 0);
  free(before);
  free(after);
  fb_profile_close(again);
}

static void require_lean_round_trip(void) {
  fb_options options = {.size = sizeof options, .copies = true, .lean = true};
  fb_profile *lean = NULL;
  REQUIRE(fb_profile_open((const char *[]){input_path}, 1, &options, &lean, NULL) == FB_OK);
  require_round_trip(lean);
  fb_profile_close(lean);
}

/* Whatever was accepted can be exported, and its export read. */
static void require_exports(fb_profile *profile) {
  for (int phase = 0; phase < FB_PHASES; phase++) {
    if (!(fb_profile_phases(profile) >> phase & 1))
      continue;
    fb_buffer file = export_open64(profile, phase, &(open64_losses){0});
    write_file(output_path, &file);
    fb_buffer_free(&file);
    REQUIRE(Process_Feedback_File(output_path, NULL) == FB_OK);
    Close_Feedback_Files();
  }
}

/* Alone, a merged file is read on demand. Named twice, it is read whole and then from the cache. */
static void read_input(void) {
  const char *paths[] = {input_path, input_path};
  const fb_function *const *functions = NULL;
  size_t count = 0;
  fb_profile *once = open_with_copies(paths, 1);
  if (once && fb_profile_find(once, "leaf", &functions, &count, NULL) == FB_OK)
    for (size_t i = 0; i < count; i++)
      REQUIRE(strcmp(fb_function_identity(functions[i])->name, "leaf") == 0);
  if (once && fb_profile_find_checksum(once, 11, &functions, &count, NULL) == FB_OK)
    for (size_t i = 0; i < count; i++)
      REQUIRE(fb_function_identity(functions[i])->checksum == 11);
  bool is_whole = once && fb_profile_functions(once, &functions, &count, NULL) == FB_OK;
  if (is_whole)
    free(describe_profile(once));
  fb_profile_close(once);

  fb_profile *twice = open_with_copies(paths, 2);
  REQUIRE(is_whole == (twice != NULL));
  if (twice) {
    require_round_trip(twice);
    require_lean_round_trip();
    require_exports(twice);
  }
  fb_profile_close(twice);
}

static fb_buffer assemble(const uint8_t *next, size_t size, file_form form) {
  const uint8_t *end = next + size;
  fb_buffer pieces[PIECES] = {0};
  for (size_t i = 0; i < PIECES; i++) {
    const uint8_t *stop =
        memmem(next, (size_t)(end - next), PIECE_SEPARATOR, strlen(PIECE_SEPARATOR));
    fb_put_bytes(&pieces[i], next, (size_t)((stop ? stop : end) - next));
    next = stop ? stop + strlen(PIECE_SEPARATOR) : end;
  }
  fb_buffer file = form.assemble(pieces);
  free_pieces(pieces);
  return file;
}

void exercise(const uint8_t *input, size_t size, file_form form) {
  if (!size)
    return;
  if (!*input_path) {
    create_file(input_path);
    create_file(output_path);
    atexit(remove_files);
  }
  unsigned mode = input[0] % MODES;
  fb_buffer file = {0};
  if (mode == MODE_PIECES)
    file = assemble(input + 1, size - 1, form);
  else
    fb_put_bytes(&file, input + 1, size - 1);
  if (mode == MODE_RESEALED)
    form.reseal(&file);
  write_file(input_path, &file);
  fb_buffer_free(&file);
  read_input();
}

void pack_streams(fb_buffer *part, const fb_buffer *piece, size_t stream_count) {
  size_t start = 0;
  for (size_t i = 0; i <= stream_count; i++) {
    size_t length = strlen(STREAM_SEPARATOR);
    const uint8_t *stop = start < piece->size ? memmem(piece->bytes + start, piece->size - start,
                                                       STREAM_SEPARATOR, length)
                                              : NULL;
    size_t end = stop ? (size_t)(stop - piece->bytes) : piece->size;
    fb_buffer raw = {0};
    if (end > start)
      fb_put_bytes(&raw, piece->bytes + start, end - start);
    fb_put_sized_pack(part, &raw, FB_PACK_FAST);
    start = stop ? end + length : end;
  }
}
