#include "trace/runs.h"

#include "support/checksum.h"
#include "support/count.h"
#include "support/folder.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

fb_run_options fb_complete_options(const fb_run_options *options) {
  fb_run_options complete = {0};
  if (options)
    memcpy(&complete, options, options->size < sizeof complete ? options->size : sizeof complete);
  return complete;
}

void fb_describe(fb_error *error, const char *subject, const char *message) {
  if (error)
    (void)snprintf(error->message, sizeof error->message, "%.4096s: %s", subject, message);
}

void fb_warn_of_run(const fb_run_options *options, const char *subject, const char *message) {
  fb_error warning;
  fb_describe(&warning, subject, message);
  if (options->warn)
    options->warn(options->context, warning.message);
}

/* ---- Builds ---- */

/* Hashes that describe a module. For an image they are summed over its modules, except for
 * `path`. */
typedef struct {
  uint64_t path; /* The hash of the image's path, or 0 if that is not known. */
  uint64_t code;
  uint64_t source;
} run_module;

/* Records that a run which is kept used this build of the image that `name` identifies. */
typedef struct {
  uint64_t name; /* The hash of the image's path, or that of its source files. */
  uint64_t code;
} kept_build;

static uint64_t hash_text(const char *text) {
  return *text ? fb_hash(text, strlen(text)) : 0;
}

void fb_run_add_module(fb_run *run, const struct instr_site_table *table, const char *image) {
  run_module module = {hash_text(image), fb_hash(table, (size_t)instr_site_table_size(table)), 0};
  for (uint32_t i = 0; i < table->frame_count && !module.source; i++)
    module.source = hash_text(instr_site_text(table) + instr_frames(table)[i].file);
  fb_put_bytes(&run->modules, &module, sizeof module);
}

static int by_image(const void *left, const void *right) {
  return memcmp(left, right, sizeof(run_module));
}

/* Appends two entries to `builds` for each image of the run, one under each of its names. */
static void list_builds(fb_run *run, fb_buffer *builds) {
  run_module *modules = (run_module *)run->modules.bytes;
  size_t count = run->modules.size / sizeof *modules;
  if (count)
    qsort(modules, count, sizeof *modules, by_image);
  for (size_t i = 0; i < count;) {
    run_module image = modules[i];
    for (i++; i < count && modules[i].path == image.path; i++) {
      /* A library that is loaded twice registers its modules twice. */
      if (modules[i].code == modules[i - 1].code)
        continue;
      image.code += modules[i].code;
      image.source += modules[i].source;
    }
    kept_build names[] = {{image.path, image.code}, {image.source, image.code}};
    fb_put_bytes(builds, names, sizeof names);
  }
}

typedef enum { NEW_IMAGE, SAME_BUILD, OTHER_BUILD } comparison;

static comparison compare_with_kept(const fb_buffer *kept, kept_build build) {
  const kept_build *builds = (const kept_build *)kept->bytes;
  comparison result = NEW_IMAGE;
  for (size_t i = 0; i < kept->size / sizeof *builds && result != SAME_BUILD; i++)
    if (builds[i].name == build.name && (build.name || builds[i].code == build.code))
      result = builds[i].code == build.code ? SAME_BUILD : OTHER_BUILD;
  return result;
}

/* Marks the run as outdated if a kept run used another build of one of its images. Otherwise it
 * adds the run's builds to `kept`. */
static void judge_run(fb_run *run, fb_buffer *kept) {
  fb_buffer own = {0};
  list_builds(run, &own);
  const kept_build *builds = (const kept_build *)own.bytes;
  size_t count = own.size / sizeof *builds;
  for (size_t i = 0; i < count; i++)
    run->is_outdated |= compare_with_kept(kept, builds[i]) == OTHER_BUILD;
  for (size_t i = 0; i < count && !run->is_outdated; i++)
    if (compare_with_kept(kept, builds[i]) != SAME_BUILD)
      fb_put_bytes(kept, &builds[i], sizeof *builds);
  kept->failed |= own.failed;
  fb_buffer_free(&own);
}

static int newest_first(const void *left_item, const void *right_item) {
  const fb_run *left = *(fb_run *const *)left_item;
  const fb_run *right = *(fb_run *const *)right_item;
  int order = fb_compare_numbers(right->start_time, left->start_time);
  if (!order)
    order = fb_compare_numbers(right->change_time, left->change_time);
  return order ? order : (left < right) - (left > right);
}

static fb_problem mark_outdated_runs(const fb_run_list *list) {
  size_t count = fb_run_count(list);
  fb_run **order = (fb_run **)calloc(count, sizeof(fb_run *));
  if (!order)
    return fb_no_memory;
  for (size_t i = 0; i < count; i++)
    order[i] = fb_run_at(list, i);
  qsort((void *)order, count, sizeof(fb_run *), newest_first);
  fb_buffer kept = {0};
  for (size_t i = 0; i < count; i++)
    judge_run(order[i], &kept);
  fb_problem problem = kept.failed ? fb_no_memory : NULL;
  fb_buffer_free(&kept);
  free((void *)order);
  return problem;
}

static void drop_outdated_runs(fb_run_list *list, const fb_run_options *options) {
  enum { MOST_NAMED = 5 };
  size_t kept = 0;
  size_t dropped = 0;
  for (size_t i = 0; i < fb_run_count(list); i++) {
    fb_run *run = fb_run_at(list, i);
    if (!run->is_outdated) {
      *fb_run_at(list, kept++) = *run;
      continue;
    }
    if (++dropped <= MOST_NAMED)
      fb_warn_of_run(options, run->path, "left out, as it is from an older build of the program");
    fb_buffer_free(&run->modules);
  }
  list->runs.size = kept * sizeof(fb_run);
  if (dropped <= MOST_NAMED)
    return;
  char subject[64];
  (void)snprintf(subject, sizeof subject, "%zu more", dropped - MOST_NAMED);
  fb_warn_of_run(options, subject, "left out for the same reason");
}

/* ---- Files ---- */

static fb_status survey_file(const fb_run_kind *kind, int file, fb_run *run, fb_error *error) {
  fb_problem problem = fb_file_read(file, 0, &run->header, sizeof run->header);
  if ((!problem || problem == fb_cut_short) &&
      strncmp(run->header.ident, kind->ident, sizeof run->header.ident) != 0) {
    fb_describe(error, run->path, kind->wrong_kind);
    return FB_ERR_FORMAT;
  }
  if (problem)
    return fb_report(error, run->path, problem);
  if (run->header.version != INSTR_RUN_VERSION) {
    fb_describe(error, run->path, "written by another release of instr");
    return FB_ERR_VERSION;
  }
  struct stat status;
  if (fstat(file, &status) != 0)
    return fb_report(error, run->path, fb_system_problem());
  run->start_time = run->header.start_seconds * UINT64_C(1000) + run->header.start_milliseconds;
  run->change_time =
      (uint64_t)status.st_mtim.tv_sec * 1000000000 + (uint64_t)status.st_mtim.tv_nsec;
  problem = kind->survey(file, run);
  if (!problem && !run->modules.failed && kind->analyses & ~run->analyses) {
    fb_describe(error, run->path, kind->wrong_kind);
    return FB_ERR_FORMAT;
  }
  return fb_report(error, run->path, run->modules.failed ? fb_no_memory : problem);
}

static fb_status add_run(const fb_run_kind *kind, const char *path, fb_run_list *list,
                         bool *has_other_analyses, fb_error *error) {
  fb_run run = {.path = fb_intern(&list->paths, path)};
  int file = -1;
  fb_problem problem = run.path ? fb_file_open(path, &file) : fb_no_memory;
  if (problem)
    return fb_report(error, path, problem);
  fb_status status = survey_file(kind, file, &run, error);
  close(file);
  *has_other_analyses = run.analyses && kind->analyses & ~run.analyses;
  if (status == FB_OK)
    fb_put_bytes(&list->runs, &run, sizeof run);
  if (status != FB_OK || list->runs.failed)
    fb_buffer_free(&run.modules);
  return list->runs.failed ? fb_report(error, path, fb_no_memory) : status;
}

static fb_status add_path(const fb_run_kind *kind, const char *path, const fb_run_options *options,
                          fb_run_list *list, fb_error *error) {
  size_t count_before = fb_run_count(list);
  fb_listing listing;
  fb_status status = fb_report(error, path, fb_list_folder(path, kind->suffix, &listing));
  for (size_t i = 0; i < listing.count && status == FB_OK; i++) {
    fb_error problem;
    bool has_other_analyses = false;
    fb_status result = add_run(kind, listing.paths[i], list, &has_other_analyses,
                               listing.is_folder ? &problem : error);
    if (!listing.is_folder)
      status = result;
    else if (result == FB_ERR_NOMEM)
      status = fb_report(error, path, fb_no_memory);
    else if (result != FB_OK && !has_other_analyses && options->warn)
      options->warn(options->context, problem.message);
  }
  fb_listing_free(&listing);
  if (status != FB_OK || fb_run_count(list) > count_before)
    return status;
  fb_describe(error, path, kind->none_found);
  return FB_ERR_IO;
}

fb_status fb_list_runs(const fb_run_kind *kind, const char *const *paths, size_t path_count,
                       const fb_run_options *options, fb_run_list *list, fb_error *error) {
  fb_status status = FB_OK;
  for (size_t i = 0; i < path_count && status == FB_OK; i++)
    status = add_path(kind, paths[i], options, list, error);
  if (status != FB_OK || options->all_builds || fb_run_count(list) < 2)
    return status;
  status = fb_report(error, paths[0], mark_outdated_runs(list));
  if (status == FB_OK)
    drop_outdated_runs(list, options);
  return status;
}

void fb_run_list_free(fb_run_list *list) {
  for (size_t i = 0; i < fb_run_count(list); i++)
    fb_buffer_free(&fb_run_at(list, i)->modules);
  fb_buffer_free(&list->runs);
  fb_string_pool_free(&list->paths);
}
