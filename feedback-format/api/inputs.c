#include "api/inputs.h"

#include "merged/read.h"
#include "open64/import.h"
#include "support/count.h"
#include "support/folder.h"
#include "tally/read.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
  const char *path;
  size_t argument; /* The index of the given path that led to this file. */
  bool in_folder;
  uint64_t build;
  uint64_t weight;
} input;

typedef struct {
  const fb_options *options;
  fb_store *store;
  fb_error *error;
  fb_buffer inputs;
  size_t *good_counts; /* For each given path, the number of files that were read. */
  fb_tally_reader tallies;
  fb_merged_reader merged;
} summing;

int fb_by_text(const void *left, const void *right) {
  return strcmp(*(const char *const *)left, *(const char *const *)right);
}

static void warn_about(const summing *state, const input *file, fb_problem problem) {
  fb_error warning;
  if (state->options->warn && fb_report(&warning, file->path, problem) != FB_OK)
    state->options->warn(state->options->context, warning.message);
}

/* Reports a problem with a file. If the file was found in a folder, that is only a warning, and the
 * other files are still read. */
static fb_status complain(const summing *state, const input *file, fb_problem problem) {
  if (!file->in_folder || problem == fb_no_memory)
    return fb_report(state->error, file->path, problem);
  /* A file that was deleted after the folder was listed is skipped silently. */
  if (!fb_is_missing_file(problem))
    warn_about(state, file, problem);
  return FB_OK;
}

static fb_problem open_input(const char *path, int *file, fb_file_prefix *prefix) {
  fb_problem problem = fb_file_open(path, file);
  if (problem)
    return problem;
  problem = fb_file_read_prefix(*file, prefix);
  if (problem)
    close(*file);
  return problem;
}

static fb_status list_file(summing *state, input file) {
  int descriptor = -1;
  fb_file_prefix prefix = {0};
  fb_problem problem = open_input(file.path, &descriptor, &prefix);
  if (problem == fb_not_feedback && file.in_folder && !fb_has_suffix(file.path, INSTR_FILE_SUFFIX))
    return FB_OK;
  if (problem)
    return complain(state, &file, problem);
  close(descriptor);

  const char *path = file.path;
  file.build = prefix.build;
  file.weight = state->options->weights ? state->options->weights[file.argument] : 1;
  file.path = fb_intern(&state->store->pool, path);
  fb_put_bytes(&state->inputs, &file, sizeof file);
  return fb_report(state->error, path, !file.path || state->inputs.failed ? fb_no_memory : NULL);
}

static fb_status list_member(summing *state, input file) {
  struct stat status;
  if (stat(file.path, &status) != 0)
    return complain(state, &file, fb_system_problem());
  return S_ISREG(status.st_mode) ? list_file(state, file) : FB_OK;
}

static fb_status list_path(summing *state, const char *path, size_t argument) {
  fb_listing listing;
  fb_status status = fb_report(state->error, path, fb_list_folder(path, "", &listing));
  for (size_t i = 0; i < listing.count && status == FB_OK; i++) {
    input file = {.path = listing.paths[i], .argument = argument, .in_folder = listing.is_folder};
    status = file.in_folder ? list_member(state, file) : list_file(state, file);
  }
  fb_listing_free(&listing);
  return status;
}

static fb_problem read_input(summing *state, const input *from) {
  int file = -1;
  fb_file_prefix prefix = {0};
  fb_problem problem = open_input(from->path, &file, &prefix);
  if (problem)
    return problem;
  if (prefix.form == INSTR_FORM_TALLY)
    problem = fb_read_tally(&state->tallies, file, state->store, from->weight);
  else if (prefix.form == INSTR_FORM_MERGED)
    problem = fb_read_merged(&state->merged, file, state->store, from->weight);
  else
    problem = fb_read_open64(file, state->store, from->weight);
  close(file);
  if (!problem && prefix.form == INSTR_FORM_TALLY)
    warn_about(state, from, state->tallies.losses);
  return problem;
}

static int by_build(const void *left_item, const void *right_item) {
  const input *left = left_item;
  const input *right = right_item;
  int order = fb_compare_numbers(left->build, right->build);
  if (!order)
    order = fb_compare_numbers(left->weight, right->weight);
  return order ? order : strcmp(left->path, right->path);
}

static fb_status read_inputs(summing *state, fb_path_list *used) {
  input *inputs = (input *)state->inputs.bytes;
  size_t count = state->inputs.size / sizeof *inputs;
  if (!count)
    return FB_OK;
  used->paths = (const char **)fb_arena_array(&state->store->arena, count, sizeof(char *));
  if (!used->paths)
    return fb_report(state->error, inputs->path, fb_no_memory);
  /* Each reader caches only the latest build that it decoded, so the files of a build must be read
   * in a row. */
  qsort(inputs, count, sizeof *inputs, by_build);
  fb_status status = FB_OK;
  for (size_t i = 0; i < count && status == FB_OK; i++) {
    fb_problem problem = read_input(state, &inputs[i]);
    if (state->options->progress)
      state->options->progress(state->options->context, i + 1, count);
    if (problem) {
      status = complain(state, &inputs[i], problem);
      continue;
    }
    used->paths[used->count++] = inputs[i].path;
    state->good_counts[inputs[i].argument]++;
  }
  qsort((void *)used->paths, used->count, sizeof(char *), fb_by_text);
  return status;
}

fb_status fb_sum_inputs(const char *const *paths, size_t path_count, const fb_options *options,
                        fb_store *store, fb_path_list *used, fb_error *error) {
  if (!path_count)
    return FB_OK;
  summing state = {.options = options, .store = store, .error = error};
  state.good_counts = calloc(path_count, sizeof *state.good_counts);
  if (!state.good_counts)
    return fb_report(error, paths[0], fb_no_memory);
  fb_status status = FB_OK;
  for (size_t i = 0; i < path_count && status == FB_OK; i++)
    status = list_path(&state, paths[i], i);
  if (status == FB_OK)
    status = read_inputs(&state, used);
  if (status == FB_OK)
    status = fb_report(error, paths[0], fb_finish_tallies(&state.tallies, store));
  for (size_t i = 0; i < path_count && status == FB_OK; i++)
    if (!state.good_counts[i])
      status = fb_report(error, paths[i], fb_no_feedback);

  fb_tally_reader_free(&state.tallies);
  fb_merged_reader_free(&state.merged);
  fb_buffer_free(&state.inputs);
  free(state.good_counts);
  return status;
}
