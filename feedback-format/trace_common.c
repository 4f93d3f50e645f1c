#include "trace_common.h"

#include "count.h"
#include "hash.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* ---- Files ---- */

typedef struct {
  const fb_run_kind *kind;
  const fb_run_options *options;
  fb_problem (*visit)(void *context, const char *path, int file,
                      const struct instr_run_header *header);
  void *context;
  fb_error *error;
} visiting;

fb_run_options fb_complete_options(const fb_run_options *options) {
  fb_run_options complete = {0};
  if (options)
    memcpy(&complete, options, options->size < sizeof complete ? options->size : sizeof complete);
  return complete;
}

void fb_describe(fb_error *error, const char *path, const char *message) {
  if (error)
    (void)snprintf(error->message, sizeof error->message, "%.4096s: %s", path, message);
}

void fb_warn_of_run(const fb_run_options *options, const char *path, const char *message) {
  fb_error warning;
  fb_describe(&warning, path, message);
  if (options->warn)
    options->warn(options->context, warning.message);
}

static fb_status visit_file(const visiting *state, const char *path, fb_error *error) {
  int file = -1;
  fb_problem problem = fb_file_open(path, &file);
  if (problem)
    return fb_report(error, path, problem);
  struct instr_run_header header = {0};
  problem = fb_file_read(file, 0, &header, sizeof header);
  fb_status status = FB_OK;
  if ((!problem || problem == fb_cut_short) &&
      strncmp(header.ident, state->kind->ident, sizeof header.ident) != 0) {
    fb_describe(error, path, state->kind->wrong_kind);
    status = FB_ERR_FORMAT;
  } else if (!problem && header.version != INSTR_RUN_VERSION) {
    fb_describe(error, path, "written by another release of instr");
    status = FB_ERR_VERSION;
  } else {
    status = fb_report(error, path,
                       problem ? problem : state->visit(state->context, path, file, &header));
  }
  close(file);
  return status;
}

static bool is_of_kind(const fb_run_kind *kind, const char *name) {
  const char *suffix = strrchr(name, '.');
  return name[0] != '.' && suffix && strcmp(suffix, kind->suffix) == 0;
}

static fb_status visit_member(const visiting *state, const char *folder, const char *name,
                              bool *found) {
  char *path = NULL;
  if (asprintf(&path, "%s%s%s", folder, folder[strlen(folder) - 1] == '/' ? "" : "/", name) < 0)
    return fb_report(state->error, folder, fb_no_memory);
  fb_error warning;
  fb_status status = visit_file(state, path, &warning);
  free(path);
  *found |= status == FB_OK;
  if (status == FB_ERR_NOMEM)
    return fb_report(state->error, folder, fb_no_memory);
  if (status != FB_OK && state->options->warn)
    state->options->warn(state->options->context, warning.message);
  return FB_OK;
}

static fb_status visit_path(const visiting *state, const char *path) {
  struct dirent **members = NULL;
  int count = scandir(path, &members, NULL, versionsort);
  if (count < 0)
    return errno == ENOTDIR ? visit_file(state, path, state->error)
                            : fb_report(state->error, path, fb_system_problem());
  fb_status status = FB_OK;
  bool found = false;
  for (int i = 0; i < count; i++) {
    if (status == FB_OK && is_of_kind(state->kind, members[i]->d_name))
      status = visit_member(state, path, members[i]->d_name, &found);
    free(members[i]);
  }
  free((void *)members);
  if (status != FB_OK || found)
    return status;
  fb_describe(state->error, path, state->kind->none_found);
  return FB_ERR_IO;
}

fb_status fb_visit_runs(const fb_run_kind *kind, const char *const *paths, size_t path_count,
                        const fb_run_options *options,
                        fb_problem (*visit)(void *context, const char *path, int file,
                                            const struct instr_run_header *header),
                        void *context, fb_error *error) {
  visiting state = {kind, options, visit, context, error};
  fb_status status = FB_OK;
  for (size_t i = 0; i < path_count && status == FB_OK; i++)
    status = visit_path(&state, paths[i]);
  return status;
}

/* ---- Sites ---- */

fb_problem fb_check_site_table(const struct instr_site_table *table, size_t size) {
  if (size < sizeof *table || instr_site_table_size(table) > size || !table->text_size ||
      instr_site_text(table)[table->text_size - 1])
    return "a table of sites does not fit its place";
  for (uint32_t i = 0; i < table->frame_count; i++) {
    const struct instr_site_frame *frame = &instr_frames(table)[i];
    if (frame->name >= table->text_size || frame->file >= table->text_size || frame->caller > i)
      return "a source position is not valid";
  }
  for (uint32_t i = 0; i < table->site_count; i++) {
    const struct instr_site *site = &instr_sites(table)[i];
    if (site->kind > INSTR_SITE_GLOBAL || site->frame >= table->frame_count ||
        site->base > table->site_count)
      return "a site is not valid";
  }
  return NULL;
}

static int by_first_number(const void *left, const void *right) {
  return fb_compare_numbers(*(const uint32_t *)left, *(const uint32_t *)right);
}

void fb_sort_ranges(fb_buffer *items, size_t item_size) {
  if (items->size)
    qsort(items->bytes, items->size / item_size, item_size, by_first_number);
}

const void *fb_find_range(const fb_buffer *items, size_t item_size, uint32_t number) {
  size_t low = 0;
  size_t high = items->size / item_size;
  while (low < high) {
    size_t middle = low + (high - low) / 2;
    if (by_first_number(items->bytes + middle * item_size, &number) <= 0)
      low = middle + 1;
    else
      high = middle;
  }
  return low ? items->bytes + (low - 1) * item_size : NULL;
}

/* ---- Call paths ---- */

static bool is_same_frame(const void *left_item, const void *right_item) {
  const fb_call_frame *left = left_item;
  const fb_call_frame *right = right_item;
  return left->function == right->function && left->file == right->file &&
         left->line == right->line && left->caller == right->caller;
}

static const fb_call_frame *intern_frame(fb_path_pool *pool, fb_call_frame frame) {
  if (!frame.function || !frame.file)
    return NULL;
  uint64_t words[] = {(uintptr_t)frame.function, (uintptr_t)frame.file, frame.line,
                      (uintptr_t)frame.caller};
  uint64_t hash = fb_hash(words, sizeof words);
  fb_call_frame *known = fb_set_find(&pool->frames, hash, is_same_frame, &frame);
  if (known)
    return known;
  known = fb_arena_array(&pool->strings.arena, 1, sizeof *known);
  if (!known || !fb_set_add(&pool->frames, hash, known))
    return NULL;
  *known = frame;
  return known;
}

/* Frames inlined deeper than this are left out, nearest the compiled function first. */
enum { DEEPEST_INLINING = 256 };

const fb_call_frame *fb_intern_path(fb_path_pool *pool, const struct instr_site_table *table,
                                    uint32_t frame, const fb_call_frame *caller) {
  const struct instr_site_frame *stack[DEEPEST_INLINING];
  size_t depth = 0;
  for (uint32_t next = frame + 1; next && depth < DEEPEST_INLINING; next = stack[depth++]->caller)
    stack[depth] = &instr_frames(table)[next - 1];
  const char *text = instr_site_text(table);
  while (depth--) {
    caller =
        intern_frame(pool, (fb_call_frame){fb_intern(&pool->strings, text + stack[depth]->name),
                                           fb_intern(&pool->strings, text + stack[depth]->file),
                                           stack[depth]->line, caller});
    if (!caller)
      return NULL;
  }
  return caller;
}

void fb_path_pool_free(fb_path_pool *pool) {
  fb_set_free(&pool->frames);
  fb_string_pool_free(&pool->strings);
}
