#include "api/inputs.h"

#include "abi/profile_files.h"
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
  uint32_t form;
  uint64_t index_size; /* That of a merged file. */
  uint64_t build;
  uint64_t weight;
  bool is_counted;  /* The progress includes it. */
  bool is_left_out; /* It had a problem. */
} input;

typedef struct {
  const fb_options *options;
  fb_store *store;
  fb_error *error;
  fb_buffer inputs;
  size_t *good_counts; /* For each given path, the number of files that were read. */
  fb_tally_reader tallies;
  fb_path_list *used;
  size_t done;
  fb_status status;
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
  file.index_size = prefix.form == INSTR_FORM_MERGED ? fb_peek_index_size(descriptor) : 0;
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

static void finish_input(summing *state, input *file, fb_problem problem) {
  if (!file->is_counted && state->options->progress)
    state->options->progress(state->options->context, ++state->done,
                             state->inputs.size / sizeof *file);
  file->is_counted = true;
  file->is_left_out = problem != NULL;
  if (problem && state->status == FB_OK)
    state->status = complain(state, file, problem);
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

/* Sums a batch of the first of the `count` inputs, and returns how many it took. Sets *is_spoilt if
 * a damaged file may have been added in part. */
static size_t read_batch(summing *state, fb_merged_reader *reader, input *inputs, size_t count,
                         bool *is_spoilt) {
  input *members[FB_BATCH_SIZE];
  size_t taken = 0;
  for (; taken < count && taken < FB_BATCH_SIZE; taken++) {
    input *from = &inputs[taken];
    if (from->is_left_out)
      continue;
    int file = -1;
    members[reader->batch_size] = from;
    fb_problem problem = reopen(from, &file);
    /* The process may be near its limit of open files, so a later batch tries again. */
    if (problem && reader->batch_size)
      break;
    if (!problem) {
      problem = fb_join_batch(reader, file, from->weight);
      if (problem)
        close(file);
    }
    if (problem == fb_other_batch)
      break;
    if (problem)
      finish_input(state, from, problem);
  }
  if (state->status == FB_OK)
    fb_sum_batch(reader);
  for (size_t i = 0; i < reader->batch_size; i++) {
    *is_spoilt |= reader->batch[i].problem != NULL;
    fb_save_errno(reader->batch[i].saved_errno);
    finish_input(state, members[i], reader->batch[i].problem);
    close(reader->batch[i].merged.file);
  }
  reader->batch_size = 0;
  return taken;
}

/* These are the first files to be added. So if damage spoils the store, they can be added again
 * without the damaged ones. */
static void read_merged(summing *state, input *inputs, size_t count, fb_packed_layouts *layouts) {
  fb_merged_reader *reader = calloc(1, sizeof *reader);
  if (!reader) {
    state->status = fb_report(state->error, inputs->path, fb_no_memory);
    return;
  }
  reader->store = state->store;
  reader->threads = state->options->threads;
  for (bool is_spoilt = true; is_spoilt && state->status == FB_OK;) {
    is_spoilt = false;
    fb_store_clear(state->store);
    fb_merged_reader_free(reader);
    for (size_t next = 0; next < count && state->status == FB_OK;)
      next += read_batch(state, reader, inputs + next, count - next, &is_spoilt);
  }
  if (layouts && state->status == FB_OK)
    *layouts = fb_common_layouts(reader);
  fb_merged_reader_free(reader);
  free(reader);
}

/* Merged files come first. Each reader caches only the latest build that it decoded, so the files
 * of a build come in a row. */
static int by_reading_order(const void *left_item, const void *right_item) {
  const input *left = left_item;
  const input *right = right_item;
  int order = fb_compare_numbers(left->form != INSTR_FORM_MERGED, right->form != INSTR_FORM_MERGED);
  if (!order)
    order = fb_compare_numbers(left->index_size, right->index_size);
  if (!order)
    order = fb_compare_numbers(left->build, right->build);
  if (!order)
    order = fb_compare_numbers(left->weight, right->weight);
  return order ? order : strcmp(left->path, right->path);
}

static fb_status read_inputs(summing *state, fb_packed_layouts *layouts) {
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
  while (next < count && inputs[next].form == INSTR_FORM_MERGED)
    next++;
  if (next)
    read_merged(state, inputs, next, next == count ? layouts : NULL);
  for (; next < count && state->status == FB_OK; next++)
    finish_input(state, &inputs[next], read_unmerged(state, &inputs[next]));
  for (const input *file = inputs; file < inputs + count; file++) {
    if (file->is_left_out)
      continue;
    used->paths[used->count++] = file->path;
    state->good_counts[file->argument]++;
  }
  qsort((void *)used->paths, used->count, sizeof(char *), fb_by_text);
  return state->status;
}

fb_status fb_sum_inputs(const char *const *paths, size_t path_count, const fb_options *options,
                        fb_store *store, fb_path_list *used, fb_packed_layouts *layouts,
                        fb_error *error) {
  if (!path_count)
    return FB_OK;
  summing state = {.options = options, .store = store, .error = error, .used = used};
  state.good_counts = calloc(path_count, sizeof *state.good_counts);
  if (!state.good_counts)
    return fb_report(error, paths[0], fb_no_memory);
  fb_status status = FB_OK;
  for (size_t i = 0; i < path_count && status == FB_OK; i++)
    status = list_path(&state, paths[i], i);
  if (status == FB_OK)
    status = read_inputs(&state, layouts);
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
