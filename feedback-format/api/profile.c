/* Implements the public calls on a profile. A single merged file is read on demand. Any other input
 * is summed when the profile is opened. The sum of merged files is one too, in memory. */
#include "abi/counters_abi.h"
#include "abi/lean_abi.h"
#include "api/inputs.h"
#include "merged/on_demand.h"
#include "merged/write.h"
#include "model/function_view.h"
#include "model/heap.h"
#include "model/lean.h"
#include "model/summary.h"
#include "support/count.h"

#include <stdlib.h>

struct fb_profile {
  fb_options options;
  fb_store store;
  fb_summary summary;
  fb_path_list inputs;
  fb_buffer merged;  /* That sum, or empty. */
  bool is_lean;      /* All functions are. */
  fb_lookup *lookup; /* This is NULL once everything is in the store. */
  /* These are made when they are first needed. */
  fb_function_list all;
  fb_function_list ordinary;
  fb_function_list late;
  fb_function_list regions;
  fb_function_list by_checksum; /* It holds only the functions that ran. */
  fb_function_list by_first_run;
  fb_path_list sources;
  fb_heap heap;
};

static const char *name_for_errors(const fb_profile *profile) {
  return profile->inputs.count ? profile->inputs.paths[0] : "feedback";
}

static fb_problem open_on_demand(fb_profile *profile, const char *path, int file) {
  fb_store *store = &profile->store;
  fb_problem problem =
      fb_lookup_open((fb_readable){file, NULL}, store, &profile->summary, &profile->lookup);
  if (problem)
    return problem;
  const char **paths = (const char **)fb_arena_array(&store->arena, 1, sizeof(char *));
  const char *own_path = fb_intern(&store->pool, path);
  if (!paths || !own_path)
    return fb_no_memory;
  profile->is_lean = profile->lookup->merged.head.is_lean;
  paths[0] = own_path;
  profile->inputs = (fb_path_list){paths, 1};
  return NULL;
}

static fb_status open_inputs(fb_profile *profile, const char *const *paths, size_t path_count,
                             fb_error *error) {
  const uint64_t *weights = profile->options.weights;
  int file = path_count == 1 && !profile->options.lean && (!weights || *weights == 1)
                 ? fb_file_open_form(paths[0], INSTR_FORM_MERGED)
                 : -1;
  if (file >= 0)
    return fb_report(error, paths[0], open_on_demand(profile, paths[0], file));
  fb_buffer *merged = &profile->merged;
  fb_status status = fb_sum_inputs(paths, path_count, &profile->options, &profile->store,
                                   &profile->inputs, profile->options.lean ? NULL : merged, error);
  if (status != FB_OK)
    return status;
  if (merged->size)
    return fb_report(error, name_for_errors(profile),
                     fb_lookup_open((fb_readable){.bytes = merged}, &profile->store,
                                    &profile->summary, &profile->lookup));
  profile->is_lean = profile->options.lean || profile->store.is_lean;
  return fb_report(
      error, name_for_errors(profile),
      (profile->is_lean ? fb_make_lean : fb_summarise)(&profile->store, &profile->summary));
}

fb_status fb_profile_open(const char *const *paths, size_t path_count, const fb_options *options,
                          fb_profile **out, fb_error *error) {
  *out = NULL;
  fb_profile *profile = calloc(1, sizeof *profile);
  if (!profile)
    return fb_report(error, path_count ? paths[0] : "feedback", fb_no_memory);
  /* The caller may have been compiled against an older or a newer fb_options. */
  if (options)
    memcpy(&profile->options, options,
           options->size < sizeof *options ? options->size : sizeof *options);
  profile->store.keeps_copies = profile->options.copies;
  fb_status status = open_inputs(profile, paths, path_count, error);
  if (status == FB_OK)
    *out = profile;
  else
    fb_profile_close(profile);
  return status;
}

void fb_profile_close(fb_profile *profile) {
  if (!profile)
    return;
  fb_lookup_close(profile->lookup);
  fb_buffer_free(&profile->merged);
  fb_store_free(&profile->store);
  free(profile);
}

static int by_identity(const void *left, const void *right) {
  return fb_compare_identities(&(*(const fb_function *const *)left)->identity,
                               &(*(const fb_function *const *)right)->identity);
}

static fb_problem list_all(fb_profile *profile) {
  if (profile->all.functions)
    return NULL;
  fb_problem problem = profile->lookup ? fb_lookup_load_all(profile->lookup) : NULL;
  if (problem)
    return problem;
  fb_lookup_close(profile->lookup);
  profile->lookup = NULL;

  const fb_set *set = &profile->store.functions;
  fb_function_list *all = &profile->all;
  all->functions =
      (fb_function **)fb_arena_array(&profile->store.arena, set->count, sizeof(void *));
  if (!all->functions)
    return fb_no_memory;
  for (size_t i = 0; i < set->capacity; i++)
    if (set->slots[i].item)
      all->functions[all->count++] = set->slots[i].item;
  qsort((void *)all->functions, all->count, sizeof(void *), by_identity);
  return NULL;
}

static int compare_checksum(const fb_function *function, const void *checksum) {
  return fb_compare_numbers(function->identity.checksum, *(const uint64_t *)checksum);
}

static fb_problem hand_out(fb_profile *profile, fb_function_list list,
                           const fb_function *const **functions, size_t *count) {
  for (size_t i = 0; i < list.count; i++)
    if (!fb_publish(&profile->store, list.functions[i]))
      return fb_no_memory;
  *functions = (const fb_function *const *)list.functions;
  *count = list.count;
  return NULL;
}

/* Lists the functions of `from` that pass a test. */
static fb_problem select_functions(fb_profile *profile, fb_function_list from,
                                   bool (*is_wanted)(const fb_function *), fb_function_list *out) {
  out->functions =
      (fb_function **)fb_arena_array(&profile->store.arena, from.count, sizeof(void *));
  if (!out->functions)
    return fb_no_memory;
  for (size_t i = 0; i < from.count; i++)
    if (is_wanted(from.functions[i]))
      out->functions[out->count++] = from.functions[i];
  return NULL;
}

static bool is_regions(const fb_function *function) {
  return function->identity.flags & FB_FUNCTION_REGIONS;
}

static bool is_not_regions(const fb_function *function) {
  return !is_regions(function);
}

fb_status fb_profile_find(fb_profile *profile, const char *name,
                          const fb_function *const **functions, size_t *count, fb_error *error) {
  *functions = NULL;
  *count = 0;
  fb_function_list chunk = {0};
  fb_problem problem =
      profile->lookup ? fb_lookup_chunk(profile->lookup, name, &chunk) : list_all(profile);
  fb_function_list found = {0};
  if (!problem)
    problem = select_functions(
        profile, fb_equal_range(profile->lookup ? chunk : profile->all, fb_compare_name, name),
        is_not_regions, &found);
  if (!problem)
    problem = hand_out(profile, found, functions, count);
  return fb_report(error, name_for_errors(profile), problem);
}

static int checksum_first(const void *left, const void *right) {
  int order = compare_checksum(*(const fb_function *const *)left,
                               &(*(const fb_function *const *)right)->identity.checksum);
  return order ? order : by_identity(left, right);
}

static fb_problem sort_by_checksum(fb_profile *profile, fb_function_list from,
                                   fb_function_list *out) {
  fb_problem problem = select_functions(profile, from, fb_is_found_by_checksum, out);
  if (!problem)
    qsort((void *)out->functions, out->count, sizeof(void *), checksum_first);
  return problem;
}

static fb_problem look_up_checksum(fb_profile *profile, uint64_t checksum, fb_function_list *out) {
  fb_buffer found = {0};
  fb_problem problem = fb_lookup_checksum(profile->lookup, checksum, &found);
  fb_function_list list = {(fb_function **)found.bytes, found.size / sizeof(void *)};
  if (!problem)
    problem = found.failed ? fb_no_memory : sort_by_checksum(profile, list, out);
  fb_buffer_free(&found);
  return problem;
}

static fb_problem with_checksum(fb_profile *profile, uint64_t checksum, fb_function_list *out) {
  if (profile->lookup && fb_lookup_has_keys(profile->lookup))
    return look_up_checksum(profile, checksum, out);
  fb_problem problem = list_all(profile);
  if (!problem && !profile->by_checksum.functions)
    problem = sort_by_checksum(profile, profile->all, &profile->by_checksum);
  if (!problem)
    *out = fb_equal_range(profile->by_checksum, compare_checksum, &checksum);
  return problem;
}

fb_status fb_profile_find_checksum(fb_profile *profile, uint64_t checksum,
                                   const fb_function *const **functions, size_t *count,
                                   fb_error *error) {
  *functions = NULL;
  *count = 0;
  fb_function_list list = {0};
  fb_problem problem =
      with_checksum(profile, profile->is_lean ? checksum & INSTR_LEAN_HASH_MASK : checksum, &list);
  if (!problem)
    problem = hand_out(profile, list, functions, count);
  return fb_report(error, name_for_errors(profile), problem);
}

static bool is_late(const fb_function *function) {
  return function->identity.flags & FB_FUNCTION_LATE;
}

static bool is_ordinary(const fb_function *function) {
  return !(function->identity.flags & FB_NOT_ORDINARY);
}

static fb_status list_functions(fb_profile *profile, fb_function_list *list,
                                bool (*is_wanted)(const fb_function *),
                                const fb_function *const **functions, size_t *count,
                                fb_error *error) {
  *functions = NULL;
  *count = 0;
  fb_problem problem = list_all(profile);
  if (!problem && !list->functions)
    problem = select_functions(profile, profile->all, is_wanted, list);
  if (!problem)
    problem = hand_out(profile, *list, functions, count);
  return fb_report(error, name_for_errors(profile), problem);
}

fb_status fb_profile_functions(fb_profile *profile, const fb_function *const **functions,
                               size_t *count, fb_error *error) {
  return list_functions(profile, &profile->ordinary, is_ordinary, functions, count, error);
}

fb_status fb_profile_late_functions(fb_profile *profile, const fb_function *const **functions,
                                    size_t *count, fb_error *error) {
  return list_functions(profile, &profile->late, is_late, functions, count, error);
}

fb_status fb_profile_regions(fb_profile *profile, const fb_function *const **functions,
                             size_t *count, fb_error *error) {
  return list_functions(profile, &profile->regions, is_regions, functions, count, error);
}

static bool has_first_run(const fb_function *function) {
  return function->first_run && !is_late(function) && fb_function_ran(function);
}

static int earliest_first(const void *left, const void *right) {
  int order = fb_compare_numbers((*(const fb_function *const *)left)->first_run,
                                 (*(const fb_function *const *)right)->first_run);
  return order ? order : by_identity(left, right);
}

fb_status fb_profile_first_runs(fb_profile *profile, const fb_function *const **functions,
                                size_t *count, fb_error *error) {
  *functions = NULL;
  *count = 0;
  fb_function_list *list = &profile->by_first_run;
  fb_problem problem = list_all(profile);
  if (!problem && !list->functions) {
    problem = select_functions(profile, profile->all, has_first_run, list);
    if (!problem)
      qsort((void *)list->functions, list->count, sizeof(void *), earliest_first);
  }
  if (!problem)
    problem = hand_out(profile, *list, functions, count);
  return fb_report(error, name_for_errors(profile), problem);
}

fb_status fb_profile_heap(fb_profile *profile, const fb_heap **heap, fb_error *error) {
  const fb_function *const *parts = NULL;
  size_t count = 0;
  *heap = &profile->heap;
  fb_status status = fb_profile_find(profile, FB_HEAP_NAME, &parts, &count, error);
  if (status != FB_OK || profile->heap.contexts ||
      fb_view_heap(&profile->store.arena, parts, count, &profile->heap))
    return status;
  return fb_report(error, name_for_errors(profile), fb_no_memory);
}

uint32_t fb_profile_phases(const fb_profile *profile) {
  return profile->store.phases;
}

static fb_problem list_sources(fb_profile *profile) {
  fb_path_list *sources = &profile->sources;
  if (sources->paths)
    return NULL;
  fb_problem problem = profile->lookup ? fb_merged_add_sources(&profile->lookup->merged) : NULL;
  if (problem)
    return problem;
  *sources = fb_list_sources(&profile->store);
  return sources->paths ? NULL : fb_no_memory;
}

static void warn_of(const fb_profile *profile, fb_problem problem) {
  fb_error warning;
  if (fb_report(&warning, name_for_errors(profile), problem) != FB_OK && profile->options.warn)
    profile->options.warn(profile->options.context, warning.message);
}

const char *const *fb_profile_sources(const fb_profile *profile, size_t *count) {
  /* The list can be large, so it is not read until now. Reading it changes nothing that a caller
   * can see, so `const` may be cast away. */
  warn_of(profile, list_sources((fb_profile *)profile));
  *count = profile->sources.count;
  return profile->sources.paths;
}

bool fb_profile_has_source(fb_profile *profile, const char *base_name) {
  bool found = false;
  if (profile->lookup && fb_lookup_has_keys(profile->lookup)) {
    warn_of(profile, fb_lookup_base_name(profile->lookup, base_name, &found));
    return found;
  }
  size_t count = 0;
  const char *const *sources = fb_profile_sources(profile, &count);
  uint64_t key = fb_base_name_key(base_name);
  for (size_t i = 0; i < count && !found; i++)
    found = fb_base_name_key(sources[i]) == key;
  return found;
}

const char *const *fb_profile_inputs(const fb_profile *profile, size_t *count) {
  *count = profile->inputs.count;
  return profile->inputs.paths;
}

const fb_summary *fb_profile_summary(const fb_profile *profile) {
  return &profile->summary;
}

static fb_problem encode(fb_profile *profile, fb_buffer *file) {
  if (profile->merged.size) {
    fb_put_buffer(file, &profile->merged);
    return file->failed ? fb_no_memory : NULL;
  }
  fb_problem problem = list_all(profile);
  for (size_t i = 0; !problem && i < profile->all.count; i++)
    if (!fb_put_in_order(&profile->store, profile->all.functions[i]))
      problem = fb_no_memory;
  if (!problem)
    problem = list_sources(profile);
  if (problem)
    return problem;
  fb_contents contents = {profile->sources, &profile->summary, profile->store.phases,
                          profile->is_lean};
  fb_encode_merged(&contents, profile->all, profile->options.threads, file);
  return file->failed ? fb_no_memory : NULL;
}

fb_status fb_profile_encode(fb_profile *profile, void **bytes, size_t *size, fb_error *error) {
  fb_buffer file = {0};
  fb_problem problem = encode(profile, &file);
  if (problem)
    fb_buffer_free(&file);
  *bytes = file.bytes;
  *size = file.size;
  return fb_report(error, name_for_errors(profile), problem);
}

fb_status fb_profile_write(fb_profile *profile, const char *path, fb_error *error) {
  if (profile->merged.size)
    return fb_report(error, path, fb_file_replace(path, &profile->merged, 1));
  fb_buffer file = {0};
  fb_status status = fb_report(error, name_for_errors(profile), encode(profile, &file));
  if (status == FB_OK)
    status = fb_report(error, path, fb_file_replace(path, &file, 1));
  fb_buffer_free(&file);
  return status;
}
