#include "merged/sum.h"

#include "merged/write.h"
#include "model/function_view.h"
#include "model/summary.h"
#include "support/count.h"
#include "support/parallel.h"

#include <stdatomic.h>
#include <stdlib.h>

/* A task reads its chunks from a file with one system call. Their sums should fit the cache. */
enum { MOST_CHUNKS_PER_TASK = 6 };

/* Files in a row that have the same layouts in a chunk, as the runs of a build do, except in the
 * chunk that holds the heap. */
typedef struct {
  size_t first_file;
  fb_function_list functions; /* Only their count outlasts the task. */
  uint32_t *places;           /* The index of each among the functions of the chunk's sum. */
} run;

typedef struct {
  fb_merged_file merged;
  fb_store store;
  fb_arena layouts[MOST_CHUNKS_PER_TASK];
  /* These last for all tasks. */
  fb_arena places;
  fb_block_counts block_counts;
} worker;

typedef struct {
  fb_addend *files;
  size_t count;
  uint64_t chunking;
  const fb_options *options;
  uint32_t chunk_count;
  bool is_lean;
  fb_packed_chunk *chunks;
  fb_buffer *runs; /* For each chunk. */
  worker *workers;
  unsigned worker_count;
  _Atomic uint32_t phases;
  atomic_bool has_lean_functions;
  atomic_bool is_spoilt; /* A damaged file may have been added in part. */
  atomic_bool lacks_memory;
} summing;

/* Keeps the first problem that any thread finds. */
static void note_problem(summing *state, fb_addend *file, fb_problem problem) {
  fb_problem none = NULL;
  if (!problem)
    return;
  state->is_spoilt = true;
  if (problem == fb_no_memory)
    state->lacks_memory = true;
  else if (atomic_compare_exchange_strong(&file->problem, &none, problem))
    file->saved_errno = fb_saved_errno();
}

static fb_merged_file *reader_of(const summing *state, unsigned thread) {
  worker *own = &state->workers[thread];
  own->store.keeps_copies = state->options->copies;
  own->merged.store = &own->store;
  own->merged.reads_all = true;
  return &own->merged;
}

/* Checks all of a file but its chunks. */
static void check_file(void *context, size_t number, unsigned thread) {
  summing *state = context;
  fb_addend *file = &state->files[number];
  if (file->problem)
    return;
  fb_merged_file *merged = reader_of(state, thread);
  fb_arena_reset(&merged->scratch);
  fb_summary summary;
  fb_problem problem = fb_merged_open(merged, file->from);
  if (!problem)
    problem = fb_merged_verify(merged);
  if (!problem)
    problem = fb_merged_summary(merged, false, &summary);
  if (!problem && fb_chunking_of(merged->head.sections) != state->chunking)
    problem = "the file was replaced by another while it was being read";
  file->head = merged->head;
  note_problem(state, file, problem);
}

/* ---- Summing chunks ---- */

static fb_problem add_chunk(summing *state, worker *own, size_t file, uint32_t number,
                            fb_chunk *layouts) {
  fb_chunk before = *layouts;
  fb_problem problem = fb_merged_add_chunk(&own->merged, number, state->files[file].weight,
                                           &own->layouts[number % MOST_CHUNKS_PER_TASK], layouts);
  if (problem || (before.pus && before.checksum == layouts->checksum))
    return problem;
  run fresh = {file, fb_list_functions(layouts, &own->store.arena),
               fb_arena_array(&own->places, layouts->pu_count, sizeof *fresh.places)};
  fb_put_bytes(&state->runs[number], &fresh, sizeof fresh);
  bool is_complete = fresh.functions.functions && fresh.places && !state->runs[number].failed;
  return is_complete ? NULL : fb_no_memory;
}

static const run *end_of(const fb_buffer *runs) {
  return (const run *)(runs->bytes + runs->size);
}

/* Returns the functions of all the runs, sorted, and gives each run its places among them. */
static fb_function_list join_runs(const fb_buffer *runs, fb_arena *arena) {
  const run *first = (const run *)runs->bytes;
  const run *end = end_of(runs);
  fb_function_list all = first->functions;
  for (const run *next = first + 1; next < end && all.functions; next++)
    all = fb_join_functions(all, next->functions, arena);
  for (const run *next = first; next < end && all.functions; next++)
    for (uint32_t i = 0, place = 0; i < next->functions.count; next->places[i++] = place)
      while (all.functions[place] != next->functions.functions[i])
        place++;
  return all;
}

static bool pack_sum(summing *state, worker *own, uint32_t number, const fb_chunk *layouts) {
  fb_function_list all = join_runs(&state->runs[number], &own->store.arena);
  if (!all.functions)
    return false;
  for (size_t i = 0; i < all.count; i++) {
    if (!fb_put_in_order(&own->store, all.functions[i]))
      return false;
    fb_count_blocks(&own->block_counts, all.functions[i]);
  }
  fb_packed_chunk *chunk = &state->chunks[number];
  if (state->runs[number].size == sizeof(run) && !own->merged.decoder.is_plain)
    fb_put_buffer(&chunk->parts[FB_PART_LAYOUTS], &layouts->pack);
  fb_pack_chunk((const fb_function *const *)all.functions, all.count, state->is_lean, chunk);
  return true;
}

static uint32_t chunks_per_task(const summing *state) {
  return state->is_lean ? 1 : MOST_CHUNKS_PER_TASK;
}

static void sum_chunks(void *context, size_t task, unsigned thread) {
  summing *state = context;
  worker *own = &state->workers[thread];
  uint32_t first = (uint32_t)task * chunks_per_task(state);
  uint32_t count = state->chunk_count - first;
  count = count < chunks_per_task(state) ? count : chunks_per_task(state);
  fb_chunk layouts[MOST_CHUNKS_PER_TASK] = {0};
  for (size_t number = 0; number < state->count; number++) {
    fb_addend *file = &state->files[number];
    if (file->problem)
      continue;
    fb_problem problem = fb_merged_follow(reader_of(state, thread), &file->head, first, count);
    for (uint32_t i = 0; i < count && !problem; i++)
      problem = add_chunk(state, own, number, first + i, &layouts[i]);
    note_problem(state, file, problem);
  }
  for (uint32_t i = 0; i < count && !state->is_spoilt; i++)
    if (!pack_sum(state, own, first + i, &layouts[i]))
      state->lacks_memory = true;
  state->phases |= own->store.phases;
  if (own->store.is_lean)
    state->has_lean_functions = true;
  fb_store_clear(&own->store);
}

/* ---- What belongs to a whole file ---- */

/* `runs` has, for each chunk, the run of the last file that was read. */
static fb_problem add_first_runs(summing *state, size_t file, const run **runs) {
  fb_cursor stamps = fb_merged_first_runs(&state->workers->merged);
  for (uint32_t i = 0; i < state->chunk_count && stamps.next; i++) {
    const run *end = end_of(&state->runs[i]);
    while (runs[i] + 1 < end && runs[i][1].first_file <= file)
      runs[i]++;
    uint64_t *sums = (uint64_t *)state->chunks[i].stamps.bytes;
    for (size_t j = 0, count = runs[i]->functions.count; j < count; j++) {
      uint64_t stamp = fb_get_number(&stamps);
      if (stamp)
        sums[runs[i]->places[j]] = fb_earlier_stamp(sums[runs[i]->places[j]], stamp);
    }
  }
  return fb_cursor_finish(&stamps);
}

/* The sources go to the first worker's store. */
static void add_sources_and_first_runs(summing *state) {
  fb_merged_file *merged = reader_of(state, 0);
  const run **runs =
      (const run **)fb_arena_array(&merged->store->arena, state->chunk_count, sizeof(void *));
  state->lacks_memory = !runs;
  for (uint32_t i = 0; runs && i < state->chunk_count; i++) {
    runs[i] = (const run *)state->runs[i].bytes;
    if (state->chunks[i].stamps.failed)
      state->lacks_memory = true;
  }
  for (size_t number = 0; number < state->count && !state->lacks_memory; number++) {
    fb_addend *file = &state->files[number];
    if (file->problem)
      continue;
    merged->head = file->head;
    fb_arena_reset(&merged->scratch);
    fb_problem problem = fb_merged_add_sources(merged);
    if (!problem && file->weight)
      problem = add_first_runs(state, number, runs);
    note_problem(state, file, problem);
  }
}

static void write_sum(summing *state, fb_merged_sum *sum) {
  worker *first = state->workers;
  for (unsigned i = 1; i < state->worker_count; i++)
    fb_join_block_counts(&first->block_counts, &state->workers[i].block_counts);
  fb_summary summary;
  fb_contents contents = {.sources = fb_list_sources(&first->store),
                          .summary = &summary,
                          .phases = state->phases,
                          .is_lean = state->is_lean};
  if (!contents.sources.paths ||
      fb_summarise_blocks(&first->block_counts, &first->store.arena, &summary)) {
    state->lacks_memory = true;
    return;
  }
  fb_join_chunks(&contents, state->chunks, state->chunk_count, &sum->bytes);
  state->lacks_memory = sum->bytes.failed;
  sum->is_final = !state->is_lean && !state->has_lean_functions &&
                  fb_has_usual_chunks(state->chunks, state->chunk_count);
}

static void forget_chunks(summing *state) {
  for (uint32_t i = 0; state->chunks && state->runs && i < state->chunk_count; i++) {
    fb_packed_chunk_free(&state->chunks[i]);
    fb_buffer_free(&state->runs[i]);
  }
  free(state->chunks);
  free(state->runs);
  for (unsigned i = 0; i < state->worker_count; i++) {
    fb_store_clear(&state->workers[i].store);
    fb_arena_free(&state->workers[i].places);
    fb_block_counts_free(&state->workers[i].block_counts);
  }
}

static void try_sum(summing *state, const fb_merged_head *head, fb_merged_sum *sum) {
  state->chunk_count = head->chunk_count;
  state->is_lean = head->is_lean;
  state->is_spoilt = state->has_lean_functions = false;
  state->phases = 0;
  state->chunks = calloc(state->chunk_count, sizeof *state->chunks);
  state->runs = calloc(state->chunk_count, sizeof *state->runs);
  state->lacks_memory = !state->chunks || !state->runs;
  if (!state->lacks_memory)
    fb_run_tasks(sum_chunks, state, (state->chunk_count - 1) / chunks_per_task(state) + 1,
                 state->worker_count);
  if (!state->lacks_memory && !state->is_spoilt)
    add_sources_and_first_runs(state);
  if (!state->lacks_memory && !state->is_spoilt)
    write_sum(state, sum);
  forget_chunks(state);
}

static void free_worker(worker *own) {
  fb_merged_free(&own->merged);
  fb_store_free(&own->store);
  for (size_t i = 0; i < MOST_CHUNKS_PER_TASK; i++)
    fb_arena_free(&own->layouts[i]);
}

bool fb_sum_merged(fb_addend *files, size_t count, uint64_t chunking, const fb_options *options,
                   fb_merged_sum *sum) {
  summing state = {files, count, chunking, options, .worker_count = fb_threads(options->threads)};
  state.workers = calloc(state.worker_count, sizeof *state.workers);
  if (!state.workers)
    return false;
  fb_run_tasks(check_file, &state, count, state.worker_count);
  /* A try fails if it finds damage, and the next goes without the damaged files. */
  for (size_t sound = 0; sound < count && !sum->bytes.size && !state.lacks_memory;) {
    if (files[sound].problem)
      sound++;
    else
      try_sum(&state, &files[sound].head, sum);
  }
  for (unsigned i = 0; i < state.worker_count; i++)
    free_worker(&state.workers[i]);
  free(state.workers);
  return !state.lacks_memory;
}
