#include "merged/on_demand.h"

#include "merged/key_list.h"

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
  store->phases = lookup->merged.header.phases ^ 1;
  lookup->chunks = calloc(lookup->merged.chunk_count, sizeof *lookup->chunks);
  lookup->problems = (fb_problem *)calloc(lookup->merged.chunk_count, sizeof *lookup->problems);
  return lookup->chunks && lookup->problems ? NULL : fb_no_memory;
}

static fb_problem load_chunk(fb_lookup *lookup, uint32_t number) {
  if (lookup->chunks[number].functions)
    return NULL;
  if (lookup->problems[number])
    return lookup->problems[number];
  fb_merged_file *merged = &lookup->merged;
  fb_chunk chunk = {0};
  fb_problem problem = fb_merged_add_chunk(merged, number, 1, &lookup->latest, &chunk);
  fb_function **functions =
      (fb_function **)fb_arena_array(&merged->store->arena, chunk.pu_count, sizeof(void *));
  if (problem || !functions) {
    /* Once its layouts are known, a chunk may have been added in part, and is not tried again. */
    problem = problem ? problem : fb_no_memory;
    lookup->problems[number] = chunk.pus ? problem : NULL;
    return problem;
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

bool fb_lookup_has_keys(const fb_lookup *lookup) {
  const fb_merged_file *merged = &lookup->merged;
  return !merged->is_lean && merged->header.section_count >= FB_KEYED_SECTIONS &&
         merged->sections[FB_SECTION_CHECKSUMS].kind == FB_SECTION_CHECKSUMS + 1 &&
         merged->sections[FB_SECTION_BASE_NAMES].kind == FB_SECTION_BASE_NAMES + 1;
}

static fb_problem search_chunk(fb_lookup *lookup, uint32_t number, uint64_t checksum,
                               fb_buffer *functions) {
  if (number >= lookup->merged.chunk_count)
    return "a key names a chunk that does not exist";
  fb_problem problem = load_chunk(lookup, number);
  const fb_function_list *chunk = &lookup->chunks[number];
  for (size_t i = 0; i < chunk->count; i++)
    if (chunk->functions[i]->identity.checksum == checksum && fb_function_ran(chunk->functions[i]))
      fb_put_bytes(functions, (const void *)&chunk->functions[i], sizeof(void *));
  return problem;
}

fb_problem fb_lookup_checksum(fb_lookup *lookup, uint64_t checksum, fb_buffer *functions) {
  const fb_merged_file *merged = &lookup->merged;
  uint64_t key = fb_checksum_key(checksum);
  fb_buffer found = {0};
  fb_problem problem = fb_find_keys(merged->file, &merged->sections[FB_SECTION_CHECKSUMS], key,
                                    key | UINT32_MAX, &found);
  const uint64_t *keys = (const uint64_t *)found.bytes;
  for (size_t i = 0; !problem && i < found.size / sizeof *keys; i++)
    problem = i && keys[i] <= keys[i - 1]
                  ? "a list of keys is out of order"
                  : search_chunk(lookup, (uint32_t)keys[i], checksum, functions);
  fb_buffer_free(&found);
  return problem;
}

fb_problem fb_lookup_base_name(fb_lookup *lookup, const char *base_name, bool *found) {
  const fb_merged_file *merged = &lookup->merged;
  uint64_t key = fb_base_name_key(base_name);
  fb_buffer keys = {0};
  fb_problem problem =
      fb_find_keys(merged->file, &merged->sections[FB_SECTION_BASE_NAMES], key, key, &keys);
  *found = keys.size != 0;
  fb_buffer_free(&keys);
  return problem;
}

fb_problem fb_lookup_load_all(fb_lookup *lookup) {
  fb_problem problem = fb_merged_verify(&lookup->merged);
  if (!problem)
    problem = fb_merged_add_sources(&lookup->merged);
  for (uint32_t i = 0; !problem && i < lookup->merged.chunk_count; i++)
    problem = load_chunk(lookup, i);
  return problem ? problem : fb_merged_add_first_runs(&lookup->merged, lookup->chunks);
}

void fb_lookup_close(fb_lookup *lookup) {
  if (!lookup)
    return;
  close(lookup->merged.file);
  fb_merged_free(&lookup->merged);
  fb_arena_free(&lookup->latest);
  free(lookup->chunks);
  free((void *)lookup->problems);
  free(lookup);
}
