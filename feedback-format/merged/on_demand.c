#include "merged/on_demand.h"

#include "merged/key_list.h"
#include "support/count.h"

#include <stdlib.h>

fb_problem fb_lookup_open(fb_readable from, fb_store *store, fb_summary *summary, fb_lookup **out) {
  fb_lookup *lookup = calloc(1, sizeof *lookup);
  *out = lookup;
  if (!lookup) {
    fb_readable_close(from);
    return fb_no_memory;
  }
  lookup->merged.store = store;
  fb_problem problem = fb_merged_open(&lookup->merged, from);
  if (!problem)
    problem = fb_merged_summary(&lookup->merged, true, summary);
  if (problem)
    return problem;
  store->phases |= lookup->merged.head.header.phases ^ 1;
  lookup->chunks = calloc(lookup->merged.head.chunk_count, sizeof *lookup->chunks);
  return lookup->chunks ? NULL : fb_no_memory;
}

static fb_problem add_chunk(fb_lookup *lookup, uint32_t number, fb_function_list *list) {
  fb_chunk chunk = {0};
  fb_problem problem = fb_merged_add_chunk(&lookup->merged, number, 1, &lookup->latest, &chunk);
  if (!problem)
    *list = fb_list_functions(&chunk, &lookup->merged.store->arena);
  return problem || list->functions ? problem : fb_no_memory;
}

static fb_problem load_chunk(fb_lookup *lookup, uint32_t number) {
  fb_function_list *list = &lookup->chunks[number];
  if (list->functions)
    return NULL;
  fb_store *store = lookup->merged.store;
  fb_set_aside earlier = fb_start_trial(store);
  fb_problem problem = add_chunk(lookup, number, list);
  if (fb_end_trial(store, earlier, !problem))
    return NULL;
  *list = (fb_function_list){0};
  fb_merged_start_afresh(&lookup->merged);
  return problem ? problem : fb_no_memory;
}

fb_problem fb_lookup_chunk(fb_lookup *lookup, const char *name, fb_function_list *list) {
  uint32_t number = fb_chunk_of(name, lookup->merged.head.chunk_count);
  fb_problem problem = load_chunk(lookup, number);
  *list = lookup->chunks[number];
  return problem;
}

bool fb_lookup_has_keys(const fb_lookup *lookup) {
  const fb_merged_head *head = &lookup->merged.head;
  return !head->is_lean && head->sections[FB_SECTION_CHECKSUMS].kind == FB_SECTION_CHECKSUMS + 1 &&
         head->sections[FB_SECTION_BASE_NAMES].kind == FB_SECTION_BASE_NAMES + 1;
}

static fb_problem search_chunk(fb_lookup *lookup, uint32_t number, uint64_t checksum,
                               fb_buffer *functions) {
  if (number >= lookup->merged.head.chunk_count)
    return "a key names a chunk that does not exist";
  fb_problem problem = load_chunk(lookup, number);
  const fb_function_list *chunk = &lookup->chunks[number];
  for (size_t i = 0; i < chunk->count; i++)
    if (chunk->functions[i]->identity.checksum == checksum && fb_function_ran(chunk->functions[i]))
      fb_put_bytes(functions, (const void *)&chunk->functions[i], sizeof(void *));
  return problem;
}

fb_problem fb_lookup_checksum(fb_lookup *lookup, uint64_t checksum, fb_buffer *functions) {
  const fb_merged_head *head = &lookup->merged.head;
  uint64_t key = fb_checksum_key(checksum);
  fb_buffer found = {0};
  fb_problem problem = fb_find_keys(head->from, &head->sections[FB_SECTION_CHECKSUMS], key,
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
  const fb_merged_head *head = &lookup->merged.head;
  uint64_t key = fb_base_name_key(base_name);
  fb_buffer keys = {0};
  fb_problem problem =
      fb_find_keys(head->from, &head->sections[FB_SECTION_BASE_NAMES], key, key, &keys);
  *found = keys.size != 0;
  fb_buffer_free(&keys);
  return problem;
}

static fb_problem add_first_runs(fb_lookup *lookup) {
  fb_cursor stamps = fb_merged_first_runs(&lookup->merged);
  for (uint32_t i = 0; i < lookup->merged.head.chunk_count && stamps.next; i++) {
    for (size_t j = 0; j < lookup->chunks[i].count; j++) {
      fb_function *function = lookup->chunks[i].functions[j];
      function->first_run = fb_earlier_stamp(function->first_run, fb_get_number(&stamps));
    }
  }
  return fb_cursor_finish(&stamps);
}

/* Only in a store of its own can a chunk be taken on trial. */
static fb_problem add_all(fb_lookup *lookup, bool is_own_store) {
  fb_problem problem = fb_merged_verify(&lookup->merged);
  if (!problem)
    problem = fb_merged_add_sources(&lookup->merged);
  for (uint32_t i = 0; !problem && i < lookup->merged.head.chunk_count; i++)
    problem = is_own_store ? load_chunk(lookup, i) : add_chunk(lookup, i, &lookup->chunks[i]);
  return problem ? problem : add_first_runs(lookup);
}

fb_problem fb_lookup_load_all(fb_lookup *lookup) {
  return add_all(lookup, true);
}

fb_problem fb_add_merged(fb_readable from, fb_store *store) {
  fb_summary summary;
  fb_lookup *lookup = NULL;
  fb_problem problem = fb_lookup_open(from, store, &summary, &lookup);
  if (!problem)
    problem = add_all(lookup, false);
  fb_lookup_close(lookup);
  return problem;
}

void fb_lookup_close(fb_lookup *lookup) {
  if (!lookup)
    return;
  fb_readable_close(lookup->merged.head.from);
  fb_merged_free(&lookup->merged);
  fb_arena_free(&lookup->latest);
  free(lookup->chunks);
  free(lookup);
}
