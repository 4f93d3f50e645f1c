#include "api/inputs.h"

#include "abi/profile_files.h"
#include "merged/on_demand.h"
#include "merged/sum.h"
#include "open64/import.h"
#include "support/count.h"
#include "support/folder.h"
#include "tally/read.h"

#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
  const char *path;
  size_t argument; /* The index of the given path that led to this file. */
  bool in_folder;
  uint32_t form;
  uint64_t chunking; /* That of a merged file. */
  uint64_t build;
  uint64_t weight;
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
  file.chunking = prefix.form == INSTR_FORM_MERGED ? fb_peek_chunking(descriptor) : 0;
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
  if (state->options->progress)
    state->options->progress(state->options->context, ++state->done,
                             state->inputs.size / sizeof *file);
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

/* The files of a batch are all open at once, so they may take half of the process's descriptors.
 * Each batch decodes the layouts anew. */
static size_t batch_size(size_t count) {
  enum { MOST_FILES = 1024 };
  struct rlimit limit = {0};
  getrlimit(RLIMIT_NOFILE, &limit);
  size_t most = limit.rlim_cur / 2 < MOST_FILES ? limit.rlim_cur / 2 + 1 : MOST_FILES;
  return count < most ? count : most;
}

/* Opens the first of the inputs, and as many more as it can. Returns their number. */
static size_t open_batch(const input *inputs, size_t count, fb_addend *files) {
  size_t taken = 0;
  for (; taken < count; taken++) {
    int file = -1;
    fb_problem problem = reopen(&inputs[taken], &file);
    /* The process may be near its limit of open files, so a later batch tries again. */
    if (problem && taken)
      break;
    files[taken] = (fb_addend){.from.file = problem ? -1 : file,
                               .weight = inputs[taken].weight,
                               .problem = problem,
                               .saved_errno = fb_saved_errno()};
  }
  return taken;
}

/* Adds a batch of the first of the inputs to *sum, and returns how many it took. */
static size_t read_batch(summing *state, input *inputs, size_t count, fb_merged_sum *sum) {
  fb_addend *files = calloc(count + 1, sizeof *files);
  size_t taken = files ? open_batch(inputs, count, files) : 0;
  fb_buffer earlier = sum->bytes;
  *sum = (fb_merged_sum){0};
  if (files)
    files[taken] = (fb_addend){.from.bytes = &earlier, .weight = 1};
  bool is_summed =
      files && fb_sum_merged(files, taken + !!earlier.size, inputs->chunking, state->options, sum);
  state->status =
      fb_report(state->error, inputs->path, is_summed ? files[taken].problem : fb_no_memory);
  for (size_t i = 0; i < taken; i++) {
    fb_save_errno(files[i].saved_errno);
    finish_input(state, &inputs[i], files[i].problem);
    if (files[i].from.file >= 0)
      close(files[i].from.file);
  }
  fb_buffer_free(&earlier);
  free(files);
  return taken;
}

/* Damage may leave part of the file in the store, so it must be one that ends all reading. */
static fb_problem read_named_merged(summing *state, const input *from) {
  int file = -1;
  fb_problem problem = reopen(from, &file);
  return problem ? problem : fb_add_merged((fb_readable){file, NULL}, state->store);
}

/* Sums merged files that have the same chunking. If `merged` is not NULL, it may get the sum. */
static void read_merged(summing *state, input *inputs, size_t count, fb_buffer *merged) {
  if (count == 1 && inputs->weight == 1 && !inputs->in_folder) {
    finish_input(state, inputs, read_named_merged(state, inputs));
    return;
  }
  fb_merged_sum sum = {0};
  for (size_t next = 0; next < count && state->status == FB_OK;)
    next += read_batch(state, inputs + next, batch_size(count - next), &sum);
  if (merged && sum.is_final) {
    *merged = sum.bytes;
    return;
  }
  if (sum.bytes.size && state->status == FB_OK)
    state->status = fb_report(state->error, inputs->path,
                              fb_add_merged((fb_readable){.bytes = &sum.bytes}, state->store));
  fb_buffer_free(&sum.bytes);
}

/* Merged files come first. Each reader caches only the latest build that it decoded, so the files
 * of a build come in a row. */
static int by_reading_order(const void *left_item, const void *right_item) {
  const input *left = left_item;
  const input *right = right_item;
  int order = fb_compare_numbers(left->form != INSTR_FORM_MERGED, right->form != INSTR_FORM_MERGED);
  if (!order)
    order = fb_compare_numbers(left->chunking, right->chunking);
  if (!order)
    order = fb_compare_numbers(left->build, right->build);
  if (!order)
    order = fb_compare_numbers(left->weight, right->weight);
  return order ? order : strcmp(left->path, right->path);
}

static fb_status read_inputs(summing *state, fb_buffer *merged) {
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
  while (next < count && inputs[next].form == INSTR_FORM_MERGED && state->status == FB_OK) {
    size_t first = next;
    while (next < count && inputs[next].form == INSTR_FORM_MERGED &&
           inputs[next].chunking == inputs[first].chunking)
      next++;
    read_merged(state, inputs + first, next - first, next - first == count ? merged : NULL);
  }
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
                        fb_store *store, fb_path_list *used, fb_buffer *merged, fb_error *error) {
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
    status = read_inputs(&state, merged);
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
