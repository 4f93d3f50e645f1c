/* The public calls on a profile. A single merged file is read on demand; anything else is summed
 * when it is opened. */
#include "inputs.h"
#include "layout.h"
#include "lookup.h"
#include "merged_write.h"
#include "publish.h"
#include "summary.h"

#include <stdlib.h>
#include <unistd.h>

struct fb_profile {
  fb_options options;
  fb_store store;
  fb_summary summary;
  fb_path_list inputs;
  fb_lookup *lookup;    /* NULL once everything is in the store. */
  fb_function_list all; /* Made when it is first needed. */
  fb_path_list sources; /* Likewise. */
};

static const char *name_for_errors(const fb_profile *profile) {
  return profile->inputs.count ? profile->inputs.paths[0] : "feedback";
}

/* Returns a descriptor if `path` is a merged file, else -1. */
static int open_if_merged(const char *path) {
  int file = -1;
  fb_file_prefix prefix;
  if (fb_file_open(path, &file))
    return -1;
  if (!fb_file_read_prefix(file, &prefix) && prefix.form == INSTR_FORM_MERGED)
    return file;
  close(file);
  return -1;
}

static fb_problem open_on_demand(fb_profile *profile, const char *path, int file) {
  fb_store *store = &profile->store;
  fb_problem problem = fb_lookup_open(file, store, &profile->summary, &profile->lookup);
  if (problem)
    return problem;
  const char **paths = (const char **)fb_arena_array(&store->arena, 1, sizeof(char *));
  const char *own_path = fb_intern(&store->pool, path);
  if (!paths || !own_path)
    return fb_no_memory;
  paths[0] = own_path;
  profile->inputs = (fb_path_list){paths, 1};
  return NULL;
}

static fb_status open_inputs(fb_profile *profile, const char *const *paths, size_t path_count,
                             fb_error *error) {
  int file = path_count == 1 ? open_if_merged(paths[0]) : -1;
  if (file >= 0)
    return fb_report(error, paths[0], open_on_demand(profile, paths[0], file));
  fb_status status =
      fb_sum_inputs(paths, path_count, &profile->options, &profile->store, &profile->inputs, error);
  if (status != FB_OK)
    return status;
  return fb_report(error, name_for_errors(profile),
                   fb_summarise(&profile->store, &profile->summary));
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

static fb_function_list with_name(fb_function_list list, const char *name) {
  size_t first = 0;
  for (size_t end = list.count; first < end;) {
    size_t middle = first + (end - first) / 2;
    if (strcmp(list.functions[middle]->identity.name, name) < 0)
      first = middle + 1;
    else
      end = middle;
  }
  size_t end = first;
  while (end < list.count && strcmp(list.functions[end]->identity.name, name) == 0)
    end++;
  return (fb_function_list){list.functions + first, end - first};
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

fb_status fb_profile_find(fb_profile *profile, const char *name,
                          const fb_function *const **functions, size_t *count, fb_error *error) {
  *functions = NULL;
  *count = 0;
  fb_function_list chunk = {0};
  fb_problem problem =
      profile->lookup ? fb_lookup_chunk(profile->lookup, name, &chunk) : list_all(profile);
  if (!problem)
    problem = hand_out(profile, with_name(profile->lookup ? chunk : profile->all, name), functions,
                       count);
  return fb_report(error, name_for_errors(profile), problem);
}

fb_status fb_profile_functions(fb_profile *profile, const fb_function *const **functions,
                               size_t *count, fb_error *error) {
  *functions = NULL;
  *count = 0;
  fb_problem problem = list_all(profile);
  if (!problem)
    problem = hand_out(profile, profile->all, functions, count);
  return fb_report(error, name_for_errors(profile), problem);
}

static fb_problem list_sources(fb_profile *profile) {
  fb_path_list *sources = &profile->sources;
  if (sources->paths)
    return NULL;
  fb_problem problem = profile->lookup ? fb_lookup_load_sources(profile->lookup) : NULL;
  if (problem)
    return problem;
  const fb_set *set = &profile->store.sources;
  sources->paths = (const char **)fb_arena_array(&profile->store.arena, set->count, sizeof(char *));
  if (!sources->paths)
    return fb_no_memory;
  for (size_t i = 0; i < set->capacity; i++)
    if (set->slots[i].item)
      sources->paths[sources->count++] = set->slots[i].item;
  qsort((void *)sources->paths, sources->count, sizeof(char *), fb_by_text);
  return NULL;
}

const char *const *fb_profile_sources(const fb_profile *profile, size_t *count) {
  /* The list can be large, so it is read only now. That changes nothing that a caller can see. */
  fb_error warning;
  fb_problem problem = list_sources((fb_profile *)profile);
  if (fb_report(&warning, name_for_errors(profile), problem) != FB_OK && profile->options.warn)
    profile->options.warn(profile->options.context, warning.message);
  *count = profile->sources.count;
  return profile->sources.paths;
}

const char *const *fb_profile_inputs(const fb_profile *profile, size_t *count) {
  *count = profile->inputs.count;
  return profile->inputs.paths;
}

const fb_summary *fb_profile_summary(const fb_profile *profile) {
  return &profile->summary;
}

fb_status fb_profile_write(fb_profile *profile, const char *path, fb_error *error) {
  fb_contents contents = {.summary = &profile->summary};
  fb_status status =
      fb_profile_functions(profile, &contents.functions, &contents.function_count, error);
  if (status != FB_OK)
    return status;
  fb_problem problem = list_sources(profile);
  contents.sources = profile->sources.paths;
  contents.source_count = profile->sources.count;
  return fb_report(error, path, problem ? problem : fb_write_merged(&contents, path));
}
