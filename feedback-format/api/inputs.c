#include "api/inputs.h"

#include "abi/profile_files.h"
#include "merged/read.h"
#include "open64/import.h"
#include "support/count.h"
#include "support/folder.h"
#include "support/parallel.h"
#include "tally/read.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* Each thread that reads merged files keeps a decoded one in memory. They take turns to add theirs
 * to the store, which is about a quarter of the work, so more threads would only wait. */
enum { MOST_READERS = 6 };

typedef struct {
  const char *path;
  size_t argument; /* The index of the given path that led to this file. */
  bool in_folder;
  uint32_t form;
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
  fb_merged_reader merged[MOST_READERS];
  const input *merged_inputs;
  pthread_mutex_t lock; /* It guards the store, the callbacks and the fields below. */
  fb_path_list *used;
  size_t done;
  _Atomic(fb_status) status;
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
  file.form = prefix.form;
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

static bool has_raw_files(const fb_listing *listing) {
  for (size_t i = 0; i < listing->count; i++)
    if (fb_has_suffix(listing->paths[i], INSTR_RAW_SUFFIX))
      return true;
  return false;
}

static fb_status list_path(summing *state, const char *path, size_t argument) {
  fb_listing listing;
  fb_status status = fb_report(state->error, path, fb_list_folder(path, "", &listing));
  /* A build that was made for Clang's profiles writes the sum of its raw files beside them. */
  bool skips_sums = has_raw_files(&listing);
  for (size_t i = 0; i < listing.count && status == FB_OK; i++) {
    input file = {.path = listing.paths[i], .argument = argument, .in_folder = listing.is_folder};
    if (skips_sums && fb_has_suffix(file.path, INSTR_SUM_SUFFIX))
      warn_about(state, &file, fb_sum_beside_parts);
    else
      status = file.in_folder ? list_member(state, file) : list_file(state, file);
  }
  fb_listing_free(&listing);
  return status;
}

static void finish_input(summing *state, const input *file, fb_problem problem) {
  if (state->options->progress)
    state->options->progress(state->options->context, ++state->done,
                             state->inputs.size / sizeof *file);
  if (problem) {
    state->status = complain(state, file, problem);
    return;
  }
  state->used->paths[state->used->count++] = file->path;
  state->good_counts[file->argument]++;
}

static fb_problem reopen(const input *from, int *file) {
  fb_file_prefix prefix = {0};
  fb_problem problem = open_input(from->path, file, &prefix);
  if (problem || prefix.form == from->form)
    return problem;
  close(*file);
  return "the file was replaced by one of another form while it was being read";
}

static fb_problem read_unmerged(summing *state, const input *from) {
  int file = -1;
  fb_problem problem = reopen(from, &file);
  if (problem)
    return problem;
  problem = from->form == INSTR_FORM_TALLY
                ? fb_read_tally(&state->tallies, file, state->store, from->weight)
                : fb_read_open64(file, state->store, from->weight);
  close(file);
  if (!problem && from->form == INSTR_FORM_TALLY)
    warn_about(state, from, state->tallies.losses);
  return problem;
}

static void read_merged(void *context, size_t number, unsigned thread) {
  summing *state = context;
  const input *from = &state->merged_inputs[number];
  if (state->status != FB_OK)
    return;
  int file = -1;
  fb_problem problem = reopen(from, &file);
  if (!problem) {
    problem = fb_stage_merged(&state->merged[thread], file, state->store);
    close(file);
  }
  pthread_mutex_lock(&state->lock);
  if (state->status == FB_OK)
    finish_input(state, from,
                 problem ? problem : fb_add_merged(&state->merged[thread], from->weight));
  pthread_mutex_unlock(&state->lock);
}

static void read_all_merged(summing *state, const input *inputs, size_t count) {
  pthread_mutex_t pool_lock = PTHREAD_MUTEX_INITIALIZER;
  unsigned threads = state->options->threads;
  state->merged_inputs = inputs;
  state->store->pool.lock = &pool_lock;
  fb_run_tasks(read_merged, state, count, threads < MOST_READERS ? threads : MOST_READERS);
  state->store->pool.lock = NULL;
  for (size_t i = 0; i < MOST_READERS; i++)
    fb_merged_reader_free(&state->merged[i]);
}

/* Merged files come last. Each reader caches only the latest build that it decoded, so the files of
 * a build come in a row. */
static int by_reading_order(const void *left_item, const void *right_item) {
  const input *left = left_item;
  const input *right = right_item;
  int order = fb_compare_numbers(left->form == INSTR_FORM_MERGED, right->form == INSTR_FORM_MERGED);
  if (!order)
    order = fb_compare_numbers(left->build, right->build);
  if (!order)
    order = fb_compare_numbers(left->weight, right->weight);
  return order ? order : strcmp(left->path, right->path);
}

static fb_status read_inputs(summing *state) {
  input *inputs = (input *)state->inputs.bytes;
  size_t count = state->inputs.size / sizeof *inputs;
  if (!count)
    return FB_OK;
  fb_path_list *used = state->used;
  used->paths = (const char **)fb_arena_array(&state->store->arena, count, sizeof(char *));
  if (!used->paths)
    return fb_report(state->error, inputs->path, fb_no_memory);
  qsort(inputs, count, sizeof *inputs, by_reading_order);
  size_t next = 0;
  for (; next < count && inputs[next].form != INSTR_FORM_MERGED && state->status == FB_OK; next++)
    finish_input(state, &inputs[next], read_unmerged(state, &inputs[next]));
  read_all_merged(state, inputs + next, count - next);
  qsort((void *)used->paths, used->count, sizeof(char *), fb_by_text);
  return state->status;
}

fb_status fb_sum_inputs(const char *const *paths, size_t path_count, const fb_options *options,
                        fb_store *store, fb_path_list *used, fb_error *error) {
  if (!path_count)
    return FB_OK;
  summing state = {.options = options,
                   .store = store,
                   .error = error,
                   .lock = PTHREAD_MUTEX_INITIALIZER,
                   .used = used};
  state.good_counts = calloc(path_count, sizeof *state.good_counts);
  if (!state.good_counts)
    return fb_report(error, paths[0], fb_no_memory);
  fb_status status = FB_OK;
  for (size_t i = 0; i < path_count && status == FB_OK; i++)
    status = list_path(&state, paths[i], i);
  if (status == FB_OK)
    status = read_inputs(&state);
  if (status == FB_OK)
    status = fb_report(error, paths[0], fb_finish_tallies(&state.tallies, store));
  for (size_t i = 0; i < path_count && status == FB_OK; i++)
    if (!state.good_counts[i])
      status = fb_report(error, paths[i], fb_no_feedback);

  fb_tally_reader_free(&state.tallies);
  fb_buffer_free(&state.inputs);
  free(state.good_counts);
  return status;
}
