#include "merged/read.h"

#include "support/count.h"

static fb_problem choose_build(fb_merged_reader *reader) {
  const fb_merged_file *merged = &reader->merged;
  if (reader->build == merged->header.prefix.build && reader->chunk_count == merged->chunk_count)
    return NULL;
  fb_arena_reset(&reader->arena);
  reader->chunks = fb_arena_array(&reader->arena, merged->chunk_count, sizeof *reader->chunks);
  reader->chunk_count = reader->chunks ? merged->chunk_count : 0;
  reader->build = merged->header.prefix.build;
  return reader->chunks ? NULL : fb_no_memory;
}

static uint64_t count_functions(const fb_merged_reader *reader) {
  uint64_t count = 0;
  for (uint32_t i = 0; i < reader->chunk_count; i++)
    count += reader->chunks[i].pu_count;
  return count;
}

static void add_first_runs(const fb_merged_reader *reader, const uint64_t *stamps) {
  for (uint32_t i = 0; i < reader->chunk_count; i++) {
    for (uint32_t j = 0; j < reader->chunks[i].pu_count; j++) {
      fb_function *function = reader->chunks[i].pus[j].function;
      function->first_run = fb_earlier_stamp(function->first_run, *stamps++);
    }
  }
}

fb_problem fb_stage_merged(fb_merged_reader *reader, int file, fb_store *store) {
  fb_merged_file *merged = &reader->merged;
  fb_arena_reset(&merged->scratch);
  fb_summary summary;
  reader->staged = NULL;

  fb_problem problem = fb_merged_open(merged, file, store);
  if (!problem)
    problem = fb_merged_verify(merged);
  if (!problem)
    problem = fb_merged_summary(merged, false, &summary);
  if (!problem)
    problem = fb_merged_sources(merged, &reader->sources, &reader->source_count);
  if (!problem)
    problem = choose_build(reader);
  for (uint32_t i = 0; !problem && i < merged->chunk_count; i++)
    problem = fb_merged_stage(merged, i, &reader->arena, &reader->chunks[i], &reader->staged);
  if (!problem)
    problem = fb_merged_first_runs(merged, count_functions(reader), &reader->stamps);
  return problem;
}

fb_problem fb_add_merged(const fb_merged_reader *reader, uint64_t weight) {
  fb_store *store = reader->merged.store;
  for (uint32_t i = 0; i < reader->source_count; i++)
    if (!fb_store_source(store, reader->sources[i]))
      return fb_no_memory;
  if (!fb_add_staged(store, reader->staged, weight))
    return fb_no_memory;
  if (reader->stamps && weight)
    add_first_runs(reader, reader->stamps);
  return NULL;
}

void fb_merged_reader_free(fb_merged_reader *reader) {
  fb_merged_free(&reader->merged);
  fb_arena_free(&reader->arena);
}
