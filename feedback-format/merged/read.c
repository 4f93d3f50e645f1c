#include "merged/read.h"

#include "support/count.h"

#include <stdatomic.h>
#include <stdlib.h>

static bool has_latest_build(const fb_merged_reader *reader, const fb_merged_file *merged) {
  return reader->chunks && reader->build == merged->header.prefix.build &&
         reader->chunk_count == merged->chunk_count && reader->is_lean == merged->is_lean;
}

static fb_problem change_build(fb_merged_reader *reader, const fb_merged_file *merged) {
  for (size_t i = 0; i < FB_MOST_THREADS; i++)
    fb_arena_reset(&reader->workers[i].layouts);
  reader->chunks =
      fb_arena_array(&reader->workers->layouts, merged->chunk_count, sizeof *reader->chunks);
  reader->chunk_count = merged->chunk_count;
  reader->is_lean = merged->is_lean;
  reader->build = merged->header.prefix.build;
  reader->build_count++;
  return reader->chunks ? NULL : fb_no_memory;
}

fb_problem fb_join_batch(fb_merged_reader *reader, int file, uint64_t weight) {
  fb_batch_file *own = &reader->batch[reader->batch_size];
  fb_merged_file *merged = &own->merged;
  fb_arena_reset(&merged->scratch);
  merged->reads_all = true;
  fb_summary summary;
  fb_problem problem = fb_merged_open(merged, file, reader->store);
  if (!problem)
    problem = fb_merged_verify(merged);
  if (!problem)
    problem = fb_merged_summary(merged, false, &summary);
  if (!problem && !has_latest_build(reader, merged))
    problem = reader->batch_size ? "the file was replaced while it was being read"
                                 : change_build(reader, merged);
  if (problem)
    return problem;
  own->weight = weight;
  own->problem = NULL;
  reader->batch_size++;
  return NULL;
}

/* Keeps the first problem that any thread finds. */
static void note_problem(fb_batch_file *file, fb_problem problem) {
  fb_problem none = NULL;
  if (problem && atomic_compare_exchange_strong(&file->problem, &none, problem))
    file->saved_errno = fb_saved_errno();
}

static void sum_chunk(void *context, size_t number, unsigned thread) {
  fb_merged_reader *reader = context;
  fb_merged_worker *worker = &reader->workers[thread];
  for (fb_batch_file *file = reader->batch; file < reader->batch + reader->batch_size; file++) {
    if (file->problem)
      continue;
    fb_merged_follow(&worker->merged, &file->merged);
    fb_staged *staged = NULL;
    fb_problem problem = fb_merged_stage(&worker->merged, (uint32_t)number, &worker->layouts,
                                         &reader->chunks[number], &staged);
    if (!problem && !fb_add_staged(reader->store, staged, file->weight))
      problem = fb_no_memory;
    note_problem(file, problem);
  }
}

static fb_problem gather_first_runs(fb_batch_file *file, uint64_t *earliest, uint64_t count) {
  const uint64_t *stamps = NULL;
  fb_problem problem =
      earliest ? fb_merged_first_runs(&file->merged, count, &stamps) : fb_no_memory;
  for (uint64_t i = 0; stamps && file->weight && i < count; i++)
    earliest[i] = fb_earlier_stamp(earliest[i], stamps[i]);
  return problem;
}

static void add_first_runs(const fb_merged_reader *reader, const uint64_t *stamps) {
  for (uint32_t i = 0; i < reader->chunk_count; i++) {
    for (uint32_t j = 0; j < reader->chunks[i].pu_count; j++) {
      fb_function *function = reader->chunks[i].pus[j].function;
      function->first_run = fb_earlier_stamp(function->first_run, *stamps++);
    }
  }
}

void fb_sum_batch(fb_merged_reader *reader) {
  if (!reader->batch_size)
    return;
  pthread_mutex_t store_lock = PTHREAD_MUTEX_INITIALIZER;
  pthread_mutex_t pool_lock = PTHREAD_MUTEX_INITIALIZER;
  fb_store *store = reader->store;
  store->lock = &store_lock;
  store->pool.lock = &pool_lock;
  fb_run_tasks(sum_chunk, reader, reader->chunk_count, reader->threads);
  store->lock = store->pool.lock = NULL;

  uint64_t function_count = 0;
  for (uint32_t i = 0; i < reader->chunk_count; i++)
    function_count += reader->chunks[i].pu_count;
  uint64_t *stamps = calloc(function_count + 1, sizeof *stamps);
  bool is_any_whole = false;
  for (fb_batch_file *file = reader->batch; file < reader->batch + reader->batch_size; file++) {
    if (!file->problem)
      note_problem(file, fb_merged_add_sources(&file->merged));
    if (!file->problem)
      note_problem(file, gather_first_runs(file, stamps, function_count));
    is_any_whole |= !file->problem;
    fb_arena_free(&file->merged.scratch);
  }
  if (is_any_whole && stamps)
    add_first_runs(reader, stamps);
  free(stamps);
}

fb_packed_layouts fb_common_layouts(const fb_merged_reader *reader) {
  fb_arena *arena = &reader->store->arena;
  fb_buffer *packs = reader->build_count == 1 && !reader->is_lean
                         ? fb_arena_array(arena, reader->chunk_count, sizeof *packs)
                         : NULL;
  for (uint32_t i = 0; packs && i < reader->chunk_count; i++) {
    const fb_buffer *pack = &reader->chunks[i].pack;
    packs[i].bytes = fb_arena_copy(arena, pack->bytes, pack->size);
    packs[i].size = packs[i].bytes ? pack->size : 0;
  }
  return (fb_packed_layouts){packs ? reader->chunk_count : 0, packs};
}

void fb_merged_reader_free(fb_merged_reader *reader) {
  for (size_t i = 0; i < FB_BATCH_SIZE; i++)
    fb_merged_free(&reader->batch[i].merged);
  for (size_t i = 0; i < FB_MOST_THREADS; i++) {
    fb_merged_free(&reader->workers[i].merged);
    fb_arena_free(&reader->workers[i].layouts);
  }
  reader->chunks = NULL;
  reader->build_count = reader->batch_size = 0;
}
