#include "merged/read.h"

#include <stdatomic.h>
#include <stdlib.h>

/* A task reads its chunks from a file with one system call. Their sums should fit the cache. */
enum { MOST_CHUNKS_PER_TASK = 4 };

const char fb_other_batch[] = "the file does not fit its batch";

static bool fits_cache(const fb_merged_reader *reader, const fb_merged_file *merged) {
  return reader->chunks && reader->chunk_count == merged->chunk_count &&
         reader->is_lean == merged->is_lean;
}

static void free_cache(fb_merged_reader *reader) {
  for (uint32_t i = 0; reader->chunks && i < reader->chunk_count; i++)
    fb_arena_free(&reader->chunks[i].arena);
  free(reader->chunks);
  reader->chunks = NULL;
}

static fb_problem make_cache(fb_merged_reader *reader, const fb_merged_file *merged) {
  free_cache(reader);
  reader->chunks = calloc(merged->chunk_count, sizeof *reader->chunks);
  reader->chunk_count = merged->chunk_count;
  reader->is_lean = merged->is_lean;
  reader->cache_count++;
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
  if (!problem && !fits_cache(reader, merged))
    problem = reader->batch_size ? fb_other_batch : make_cache(reader, merged);
  if (problem)
    return problem;
  own->functions = fb_arena_array(&merged->scratch, merged->chunk_count, sizeof *own->functions);
  if (!own->functions)
    return fb_no_memory;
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

static fb_function_list list_functions(const fb_chunk *chunk, fb_arena *arena) {
  fb_function **functions = (fb_function **)fb_arena_array(arena, chunk->pu_count, sizeof(void *));
  for (uint32_t i = 0; functions && i < chunk->pu_count; i++)
    functions[i] = chunk->pus[i].function;
  return (fb_function_list){functions, chunk->pu_count};
}

/* `functions` lists those of the cached chunk, or has not been made yet. */
static void add_chunk(fb_merged_worker *worker, fb_batch_file *file, uint32_t number,
                      fb_cached_chunk *cached, fb_function_list *functions) {
  fb_chunk before = cached->chunk;
  fb_problem problem =
      fb_merged_add_chunk(&worker->merged, number, file->weight, &cached->arena, &cached->chunk);
  if (!before.pus || before.checksum != cached->chunk.checksum) {
    cached->is_reusable = !cached->was_used && !file->merged.decoder.is_plain;
    cached->was_used = true;
    functions->functions = NULL;
  }
  if (!problem && !functions->functions)
    *functions = list_functions(&cached->chunk, &worker->lists);
  file->functions[number] = *functions;
  note_problem(file, problem || functions->functions ? problem : fb_no_memory);
}

static uint32_t chunks_per_task(const fb_merged_reader *reader) {
  return reader->is_lean ? 1 : MOST_CHUNKS_PER_TASK;
}

static void sum_chunks(void *context, size_t task, unsigned thread) {
  fb_merged_reader *reader = context;
  fb_merged_worker *worker = &reader->workers[thread];
  uint32_t first = (uint32_t)task * chunks_per_task(reader);
  uint32_t end = first + chunks_per_task(reader);
  fb_function_list functions[MOST_CHUNKS_PER_TASK] = {0};
  for (fb_batch_file *file = reader->batch; file < reader->batch + reader->batch_size; file++) {
    fb_merged_follow(&worker->merged, &file->merged, end);
    for (uint32_t i = first; i < end && i < reader->chunk_count && !file->problem; i++)
      add_chunk(worker, file, i, &reader->chunks[i], &functions[i - first]);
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
  fb_run_tasks(sum_chunks, reader, (reader->chunk_count - 1) / chunks_per_task(reader) + 1,
               reader->threads);
  store->lock = store->pool.lock = NULL;

  for (fb_batch_file *file = reader->batch; file < reader->batch + reader->batch_size; file++) {
    if (!file->problem)
      note_problem(file, fb_merged_add_sources(&file->merged));
    if (!file->problem && file->weight)
      note_problem(file, fb_merged_add_first_runs(&file->merged, file->functions));
    fb_arena_free(&file->merged.scratch);
  }
  for (size_t i = 0; i < FB_MOST_THREADS; i++)
    fb_arena_reset(&reader->workers[i].lists);
}

fb_packed_layouts fb_common_layouts(const fb_merged_reader *reader) {
  fb_arena *arena = &reader->store->arena;
  fb_buffer *packs = reader->cache_count == 1 && !reader->is_lean
                         ? fb_arena_array(arena, reader->chunk_count, sizeof *packs)
                         : NULL;
  for (uint32_t i = 0; packs && i < reader->chunk_count; i++) {
    const fb_buffer *pack = &reader->chunks[i].chunk.pack;
    if (reader->chunks[i].is_reusable)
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
    fb_arena_free(&reader->workers[i].lists);
  }
  free_cache(reader);
  reader->cache_count = reader->batch_size = 0;
}
