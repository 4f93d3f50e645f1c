/* The guesses follow pass/sites/sites.cpp. If that changed, tables would only get larger. */
#include "tally/fingerprint_codec.h"

#include "abi/hash_abi.h"
#include "support/checksum.h"

#include <string.h>

/* Above these, an even code has the number of a guess, and an odd one that of a known fingerprint.
 */
enum { CODE_ZERO, CODE_NEW, FIRST_NUMBERED };

/* The writer tries this many guesses. One for a block picks among ROOTS whole conditions. */
enum { GUESSES = 64, ROOTS = 4 };

/* The keys are the fingerprints of a function's source sites. They end with those of its branches
 * and then its short circuits, and each other table takes some of them in order. */
typedef struct {
  const fb_table *keys;
  uint64_t first_branch;
  uint64_t first_circuit;
  uint64_t records_done; /* A key is known once it is among these. */
  const fb_table *table;
  uint64_t next_key;
  uint64_t root;
} guesser;

static const fb_table *table_of(const fb_table *tables, uint32_t count, uint32_t kind) {
  static const fb_table empty = {0};
  for (uint32_t i = 0; i < count; i++)
    if (tables[i].kind == kind)
      return &tables[i];
  return &empty;
}

static guesser start_function(const fb_table *tables, uint32_t count) {
  guesser state = {.keys = table_of(tables, count, INSTR_NAMELESS_TABLE)};
  state.first_circuit =
      (uint64_t)state.keys->record_count - table_of(tables, count, FB_SHORT_CIRCUIT)->record_count;
  state.first_branch = state.first_circuit - table_of(tables, count, FB_BRANCH)->record_count;
  return state;
}

/* The keys take the first turn, and the other tables keep their order. */
static void start_table(guesser *state, const fb_table *tables, uint32_t turn) {
  state->table = &tables[turn];
  if (state->keys->kind && state->table <= state->keys)
    state->table = turn ? &tables[turn - 1] : state->keys;
  state->root = state->first_branch;
  state->next_key = state->table->kind == FB_SHORT_CIRCUIT ? state->first_circuit : 0;
  if (state->table->kind == FB_BRANCH)
    state->next_key = state->first_branch;
}

static uint64_t key_at(const guesser *state, uint64_t index) {
  bool is_known = index < state->keys->record_count && index < state->records_done;
  return is_known ? state->keys->records[index].fingerprint : 0;
}

/* Returns the part of a record's guesses that they all share. */
static uint64_t seed_for(const guesser *state, const fb_record *record) {
  if (state->table->kind != FB_BLOCK && state->table->kind != FB_CALL)
    return 0;
  const char *text = state->table->kind == FB_BLOCK ? "br" : record->name;
  return instr_hash_step(INSTR_HASH_START, fb_hash(text, text ? strlen(text) : 0));
}

static uint64_t guess(const guesser *state, uint64_t seed, uint64_t number) {
  if (state->table->kind == FB_CALL)
    return instr_hash_step(seed, number);
  if (state->table->kind != FB_BLOCK)
    return key_at(state, state->next_key + number);
  uint64_t hash = instr_hash_step(seed, key_at(state, state->next_key + number / ROOTS));
  return instr_hash_step(hash, key_at(state, state->root + number % ROOTS)) << 1 | 1;
}

static void accept_guess(guesser *state, uint64_t number) {
  state->next_key += 1 + (state->table->kind == FB_BLOCK ? number / ROOTS : number);
  state->root += number % ROOTS;
}

static uint64_t code_for(fb_part_writer *out, fb_written_fingerprints *written, guesser *state,
                         const fb_record *record) {
  if (!record->fingerprint)
    return CODE_ZERO;
  uint64_t seed = seed_for(state, record);
  bool can_guess = state->table->kind != FB_BLOCK || record->fingerprint & 1;
  for (uint64_t number = 0; can_guess && number < GUESSES; number++) {
    if (guess(state, seed, number) == record->fingerprint) {
      accept_guess(state, number);
      return FIRST_NUMBERED + 2 * number;
    }
  }
  uint64_t *number = fb_set_find(&written->numbers, record->fingerprint, NULL, NULL);
  if (number)
    return FIRST_NUMBERED + 2 * *number + 1;
  number = fb_arena_copy(&written->arena, &(uint64_t){written->numbers.count}, sizeof *number);
  out->encoder.body.failed |=
      !number || !fb_set_add(&written->numbers, record->fingerprint, number);
  fb_put_fixed(fb_stream_to(out, FB_STREAM_FINGERPRINTS), record->fingerprint);
  return CODE_NEW;
}

void fb_put_fingerprints(fb_part_writer *out, fb_written_fingerprints *written,
                         const fb_table *tables, uint32_t table_count) {
  guesser state = start_function(tables, table_count);
  for (uint32_t turn = 0; turn < table_count; turn++) {
    start_table(&state, tables, turn);
    const fb_table *table = state.table;
    fb_buffer *codes = fb_stream_to(out, FB_STREAM_GUESSES + fb_group_of(table->kind));
    for (uint32_t i = 0; i < table->record_count; i++, state.records_done++)
      fb_put_number(codes, code_for(out, written, &state, &table->records[i]));
  }
}

static uint64_t get_fingerprint(fb_part_reader *in, fb_buffer *known, guesser *state,
                                const fb_record *record) {
  fb_cursor *codes = fb_stream_from(in, FB_STREAM_GUESSES + fb_group_of(state->table->kind));
  uint64_t code = fb_get_number(codes);
  uint64_t number = (code - FIRST_NUMBERED) / 2;
  uint64_t fingerprint = 0;
  if (code == CODE_NEW) {
    fingerprint = fb_get_fixed(fb_stream_from(in, FB_STREAM_FINGERPRINTS));
    fb_put_fixed(known, fingerprint);
    if (known->failed)
      fb_refuse(codes, fb_no_memory);
  } else if (code % 2 && number < known->size / sizeof fingerprint) {
    fingerprint = ((const uint64_t *)known->bytes)[number];
  } else if (code % 2) {
    fb_refuse(codes, "a fingerprint repeats one that does not exist");
  } else if (code != CODE_ZERO) {
    fingerprint = guess(state, seed_for(state, record), number);
    accept_guess(state, number);
  }
  return fingerprint;
}

void fb_get_fingerprints(fb_part_reader *in, fb_buffer *known, const fb_table *tables,
                         uint32_t table_count) {
  guesser state = start_function(tables, table_count);
  for (uint32_t turn = 0; turn < table_count; turn++) {
    start_table(&state, tables, turn);
    const fb_table *table = state.table;
    fb_record *records = (fb_record *)table->records;
    for (uint32_t i = 0; i < table->record_count; i++, state.records_done++)
      records[i].fingerprint = get_fingerprint(in, known, &state, &records[i]);
  }
}
