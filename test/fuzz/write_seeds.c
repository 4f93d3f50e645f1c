/* Writes valid inputs in every mode into the folders `lean`, `merged`, `open64` and `tally` of the
 * given folder. */
#include "../unit/invariants.h"
#include "../unit/random_module.h"
#include "../unit/sample.h"
#include "exercise.h"
#include "support/compress.h"

#include <stdio.h>
#include <unistd.h>

enum { RANDOM_SEEDS = 4 };

static void write_modes(const char *form, uint32_t number, const fb_buffer *file,
                        const fb_buffer pieces[PIECES]) {
  for (unsigned mode = 0; mode < MODES; mode++) {
    fb_buffer seed = {0};
    fb_put_number(&seed, mode);
    if (mode != MODE_PIECES)
      fb_put_buffer(&seed, file);
    for (size_t i = 0; mode == MODE_PIECES && i < PIECES; i++) {
      fb_put_buffer(&seed, &pieces[i]);
      fb_put_bytes(&seed, PIECE_SEPARATOR, strlen(PIECE_SEPARATOR));
    }
    char path[64];
    snprintf(path, sizeof path, "%s/seed-%u-%u", form, number, mode);
    write_file(path, &seed);
    fb_buffer_free(&seed);
  }
}

static void write_open64_seed(fb_profile *profile, int phase, uint32_t number) {
  fb_buffer pieces[PIECES] = {export_open64(profile, phase, &(open64_losses){0})};
  write_modes("open64", number * FB_PHASES + (uint32_t)phase, &pieces[0], pieces);
  free_pieces(pieces);
}

static void inflate_streams(fb_buffer *piece) {
  fb_cursor part = {.next = piece->bytes, .end = piece->bytes + piece->size};
  fb_buffer streams = {0};
  fb_buffer raw = {0};
  while (part.next < part.end) {
    fb_get_sized_pack(&part, &raw);
    fb_put_buffer(&streams, &raw);
    fb_put_bytes(&streams, STREAM_SEPARATOR, strlen(STREAM_SEPARATOR));
  }
  fb_buffer_free(&raw);
  fb_buffer_free(piece);
  *piece = streams;
}

static void write_merged_seeds(uint32_t number, const fb_buffer *tally) {
  for (int is_lean = 0; is_lean < 2; is_lean++) {
    const char *path = "scratch";
    write_file(path, tally);
    fb_options options = {.size = sizeof options, .copies = true, .lean = is_lean};
    fb_profile *profile = NULL;
    REQUIRE(fb_profile_open(&path, 1, &options, &profile, NULL) == FB_OK);
    REQUIRE(fb_profile_write(profile, path, NULL) == FB_OK);
    if (!is_lean) {
      write_open64_seed(profile, FB_PHASE_SOURCE, number);
      write_open64_seed(profile, FB_PHASE_LATE, number);
    }
    fb_profile_close(profile);
    fb_buffer file = read_file(path);
    unlink(path);

    fb_buffer pieces[PIECES];
    split_merged(&file, pieces);
    for (size_t i = PIECE_LAYOUTS; is_lean && i < PIECES; i++)
      inflate_streams(&pieces[i]);
    write_modes(is_lean ? "lean" : "merged", number, &file, pieces);
    free_pieces(pieces);
    fb_buffer_free(&file);
  }
}

static void write_seeds(uint32_t number, const fb_module *module, forged_shard shard) {
  static const char labels[] = "puts\0";
  fb_buffer tally = tally_of(module, &shard, 1);
  append_extent(&tally, INSTR_EXTENT_NAMES, labels, sizeof labels);
  fb_buffer table = encode_module(module);
  fb_buffer pieces[PIECES] = {0};
  fb_put_bytes(&pieces[PIECE_TABLE], table.bytes + 1, table.size - 1);
  inflate_streams(&pieces[PIECE_TABLE]);
  fb_put_bytes(&pieces[PIECE_SHARD], &shard, sizeof shard);
  fb_put_bytes(&pieces[PIECE_NAMES], labels, sizeof labels);
  write_modes("tally", number, &tally, pieces);
  write_merged_seeds(number, &tally);
  free_pieces(pieces);
  fb_buffer_free(&table);
  fb_buffer_free(&tally);
}

static void write_declared_seeds(uint32_t number) {
  forged_shard shard = sample_shard();
  fb_buffer tally = declared_tally(shard, sample_declarations, sample_declarations_size);
  fb_buffer pieces[PIECES] = {0};
  fb_put_bytes(&pieces[PIECE_SHARD], &shard, sizeof shard);
  fb_put_bytes(&pieces[PIECE_NAMES], sample_declarations, sample_declarations_size);
  write_modes("tally", number, &tally, pieces);
  write_merged_seeds(number, &tally);
  free_pieces(pieces);
  fb_buffer_free(&tally);
}

/* No encoder writes the module tables of release 0.2.0 any more. */
static void write_released_seeds(uint32_t number) {
  fb_buffer tally = read_file(RELEASED_TALLY);
  const struct instr_tally_module *module =
      (const void *)(tally.bytes + sizeof(struct instr_tally_header));
  fb_buffer pieces[PIECES] = {0};
  REQUIRE(!fb_unpack(tally.bytes + module->table_offset, module->table_size,
                     &pieces[PIECE_PLAIN_TABLE]));
  write_modes("tally", number, &tally, pieces);
  free_pieces(pieces);
  fb_buffer_free(&tally);
}

int main(int argc, char **argv) {
  REQUIRE(argc == 2 && chdir(argv[1]) == 0);
  sample made;
  make_sample(&made);
  write_seeds(0, &made.module, sample_shard());
  write_declared_seeds(RANDOM_SEEDS + 1);
  write_released_seeds(RANDOM_SEEDS + 2);
  for (uint32_t seed = 1; seed <= RANDOM_SEEDS; seed++) {
    generator random = {.state = seed};
    fb_module module = random_module(&random, seed, seed);
    write_seeds(seed, &module, random_shard(&random, &module));
    fb_arena_free(&random.arena);
  }
  return 0;
}
