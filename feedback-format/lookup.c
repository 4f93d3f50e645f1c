#include "lookup.h"

#include <stdlib.h>
#include <unistd.h>

fb_problem fb_lookup_open(int file, fb_store *store, fb_summary *summary, fb_lookup **out) {
  fb_lookup *lookup = calloc(1, sizeof *lookup);
  *out = lookup;
  if (!lookup) {
    close(file);
    return fb_no_memory;
  }
  fb_problem problem = fb_merged_open(&lookup->merged, file, store);
  if (!problem)
    problem = fb_merged_summary(&lookup->merged, true, summary);
  if (problem)
    return problem;
  lookup->chunks = calloc(lookup->merged.chunk_count, sizeof *lookup->chunks);
  return lookup->chunks ? NULL : fb_no_memory;
}

static fb_problem load_chunk(fb_lookup *lookup, uint32_t number) {
  if (lookup->chunks[number].functions)
    return NULL;
  if (lookup->exhausted)
    return fb_no_memory;
  fb_merged_file *merged = &lookup->merged;
  fb_arena_reset(&merged->scratch);
  fb_chunk chunk = {0};
  fb_staged *staged = NULL;
  fb_problem problem = fb_merged_stage(merged, number, &merged->scratch, &chunk, &staged);
  if (problem)
    return problem;

  fb_function **functions =
      (fb_function **)fb_arena_array(&merged->store->arena, chunk.pu_count, sizeof(void *));
  if (!functions || !fb_add_staged(merged->store, staged)) {
    lookup->exhausted = true;
    return fb_no_memory;
  }
  for (uint32_t i = 0; i < chunk.pu_count; i++)
    functions[i] = chunk.pus[i].function;
  lookup->chunks[number] = (fb_function_list){functions, chunk.pu_count};
  return NULL;
}

fb_problem fb_lookup_chunk(fb_lookup *lookup, const char *name, fb_function_list *list) {
  uint32_t number = fb_chunk_of(name, lookup->merged.chunk_count);
  fb_problem problem = load_chunk(lookup, number);
  *list = lookup->chunks[number];
  return problem;
}

fb_problem fb_lookup_load_sources(fb_lookup *lookup) {
  const char **sources = NULL;
  uint32_t count = 0;
  fb_problem problem = fb_merged_sources(&lookup->merged, &sources, &count);
  for (uint32_t i = 0; !problem && i < count; i++)
    if (!fb_store_source(lookup->merged.store, sources[i]))
      problem = fb_no_memory;
  return problem;
}

fb_problem fb_lookup_load_all(fb_lookup *lookup) {
  fb_problem problem = fb_merged_verify(&lookup->merged);
  if (!problem)
    problem = fb_lookup_load_sources(lookup);
  for (uint32_t i = 0; !problem && i < lookup->merged.chunk_count; i++)
    problem = load_chunk(lookup, i);
  return problem;
}

void fb_lookup_close(fb_lookup *lookup) {
  if (!lookup)
    return;
  close(lookup->merged.file);
  fb_merged_free(&lookup->merged);
  free(lookup->chunks);
  free(lookup);
}
