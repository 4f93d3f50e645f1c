#include "driver/pgo_build.h"

#include "driver/object_files.h"
#include "driver/pgo_aside.h"
#include "driver/pgo_leftovers.h"
#include "driver/pgo_shell.h"
#include "support/command.h"
#include "support/messages.h"
#include "support/text.h"

#include <stdlib.h>

/* ---- Building ---- */

static run_result run_step(const project_builder *builder, const char *line) {
  return run_in_shell(line, (run_setup){.deadline = builder->deadline});
}

/* Builds with `files` in place but out of date, and takes those that were made again off the list.
 * Unless `may_be_kept` is set, all of them must be. */
static bool build_with_old_files(const project_builder *builder, path_list *files,
                                 bool may_be_kept) {
  puts("== The build may need old files that were set aside; trying again with them in place");
  path_list unchanged = {0};
  struct timespec *times = backdate(files);
  bool built = check_run("--build", run_step(builder, builder->build_command));
  restore_dates(files, times, &unchanged);
  free_paths(files);
  *files = unchanged;
  if (built && !may_be_kept && files->count)
    return fail_because(files->paths[0], "--build made it once and does not make it again; give a "
                                         "command that removes it with --clean");
  return built;
}

/* Runs the build with `files` set aside, and adds those that it did not make again to `restored`.
 * The caller holds signals, so that an interrupt leaves no file with the wrong name or time. */
static run_result run_without(const project_builder *builder, const path_list *files,
                              path_list *restored) {
  path_list moved = {0};
  run_result result = {.status = -1};
  if (set_aside(files, &moved))
    result = run_step(builder, builder->build_command);
  if (!put_back(&moved, restored))
    result.status = -1;
  free_paths(&moved);
  return result;
}

/* If the build fails without the files, the cause may be that it cannot make one of them or does
 * not miss it. That is no error yet: it gets a second try with those that were put back. */
static bool build_without(project_builder *builder, const path_list *files, bool may_be_kept,
                          path_list *restored) {
  run_result result = run_without(builder, files, restored);
  if (result.status > 0 && restored->count && !result.was_stopped && !is_asked_to_end())
    return build_with_old_files(builder, restored, may_be_kept);
  return check_run("--build", result) && !is_asked_to_end();
}

/* No compiler makes an archive, but the next build must not reuse this build's. */
static bool log_new_archives(const project_builder *builder, const build_log *log) {
  path_list archives = {0};
  for (size_t i = 0; i < log->link_inputs.count; i++) {
    const char *path = log->link_inputs.paths[i];
    if (kind_of_file(path) >= ARCHIVE_FILE && !is_older_than(path, builder->start))
      append_path(&archives, path);
  }
  bool written = append_outputs_to_log(builder->work->log, &archives);
  free_paths(&archives);
  return written;
}

static bool check_build(const project_builder *builder, double seconds) {
  build_log log;
  bool good = read_log(builder->work->log, &log) && log_new_archives(builder, &log);
  if (good && !log.compiled) {
    fail("the --build command compiled nothing through $CC or $CXX; if the project was already "
         "built or configured, undo that, or give a command that does with --clean");
    good = false;
  } else if (good) {
    printf("== %zu compilation%s in %.1f s\n", log.compiled, log.compiled == 1 ? "" : "s", seconds);
    fflush(stdout);
    if (!log.optimised)
      print_warning("the build does not optimise, so feedback cannot speed it up; it needs -O2, as "
                    "from CFLAGS or CMAKE_BUILD_TYPE");
  }
  free_log(&log);
  return good;
}

bool build_project(project_builder *builder, const char *option, const char *value) {
  const work_folder *work = builder->work;
  double start = seconds_now();
  if (!write_compilers(work, option, value) ||
      (builder->clean_command && !check_run("--clean", run_step(builder, builder->clean_command))))
    return false;
  build_log last;
  path_list restored = {0};
  hold_signals(true);
  /* The first build finds the log of an earlier cycle, and the project may since have changed. */
  bool built = read_log(work->log, &last) && restart_log(work, &builder->start) &&
               build_without(builder, &last.outputs, !builder->has_built, &restored) &&
               check_build(builder, seconds_now() - start);
  if (!built)
    append_outputs_to_log(work->log, &restored);
  hold_signals(false);
  builder->has_built = true;
  builder->seconds = seconds_now() - start;
  free_paths(&restored);
  free_log(&last);
  return built;
}

/* The log goes on, since it must still list the objects. */
bool relink_project(project_builder *builder, const char *option, const char *value) {
  build_log log;
  path_list programs = {0};
  path_list restored = {0};
  bool ready = read_log(builder->work->log, &log) && write_compilers(builder->work, option, value);
  for (size_t i = 0; i < log.outputs.count; i++)
    if (is_linked_file(log.outputs.paths[i]))
      append_path(&programs, log.outputs.paths[i]);
  hold_signals(true);
  bool linked = ready && run_without(builder, &programs, &restored).status == 0 && !restored.count;
  hold_signals(false);
  free_paths(&restored);
  free_paths(&programs);
  free_log(&log);
  return linked;
}

/* ---- Leftovers ---- */

static bool look_at_build(const project_builder *builder, finished_build *build) {
  *build = (finished_build){.start = builder->start, .prebuilt = builder->prebuilt};
  if (!read_log(builder->work->log, &build->log))
    return false;
  build->project = list_project(&build->log);
  return log_new_archives(builder, &build->log);
}

static void free_finished_build(finished_build *build) {
  free_log(&build->log);
  free_project(&build->project);
}

/* Examines the inputs of the build's links, and `programs`. */
static bool find_all_leftovers(const project_builder *builder, const path_list *programs,
                               leftovers *linked, leftovers *run) {
  finished_build build;
  bool good = look_at_build(builder, &build) &&
              find_leftovers(&build, &build.log.link_inputs, linked) &&
              find_leftovers(&build, programs, run);
  free_finished_build(&build);
  return good;
}

static void take_untried(project_builder *builder, const leftovers *found, path_list *untried) {
  for (size_t i = 0; i < found->with_source.count; i++)
    if (append_new_path(&builder->tried, found->with_source.paths[i]))
      append_path(untried, found->with_source.paths[i]);
}

static bool build_again(project_builder *builder, const path_list *files) {
  for (size_t i = 0; i < files->count; i++) {
    fputs("== Building again, as its code is not from this build: ", stdout);
    print_text(stdout, files->paths[i]);
    putchar('\n');
  }
  path_list restored = {0};
  hold_signals(true);
  bool built = build_without(builder, files, true, &restored);
  hold_signals(false);
  for (size_t i = 0; i < files->count; i++)
    builder->replaced_leftovers |= !has_path(&restored, files->paths[i]);
  free_paths(&restored);
  return built;
}

/* A leftover with source is an error if the build links it or makes it. A program that the build
 * has no rule for is only a helper of the training, such as a generator of input. */
static bool accept_leftovers(project_builder *builder, const leftovers *found, bool are_linked) {
  bool accepted = true;
  for (size_t i = 0; i < found->without_source.count; i++)
    append_new_path(&builder->unmeasured, found->without_source.paths[i]);
  for (size_t i = 0; i < found->with_source.count; i++) {
    const char *path = found->with_source.paths[i];
    bool is_old = is_older_than(path, builder->start);
    if (is_old && !are_linked)
      append_new_path(&builder->unmeasured, path);
    else
      accepted = fail_because(
          path, is_old ? "left by an earlier build, and --build does not make it again; remove it "
                         "with --clean, or keep it without feedback with --prebuilt"
                       : "holds code that was not compiled through $CC or $CXX; remove the old "
                         "configuration with --clean, or keep it without feedback with --prebuilt");
  }
  return accepted;
}

/* Making one leftover again can bring others to light, as linking a library does its objects. */
static bool replace_leftovers(project_builder *builder, const path_list *programs) {
  bool good = true;
  for (bool is_done = false; good && !is_done;) {
    leftovers linked = {0};
    leftovers run = {0};
    path_list untried = {0};
    good = find_all_leftovers(builder, programs, &linked, &run);
    take_untried(builder, &linked, &untried);
    take_untried(builder, &run, &untried);
    is_done = !untried.count;
    fflush(stdout);
    good = good && (is_done ? accept_leftovers(builder, &linked, true) &&
                                  accept_leftovers(builder, &run, false)
                            : build_again(builder, &untried));
    free_leftovers(&linked);
    free_leftovers(&run);
    free_paths(&untried);
  }
  return good;
}

bool replace_linked_leftovers(project_builder *builder) {
  return replace_leftovers(builder, &(path_list){0});
}

bool train_and_replace_leftovers(project_builder *builder, const char *train_command) {
  finished_build build;
  bool good = look_at_build(builder, &build);
  program_watch watch = watch_programs(&build);
  free_finished_build(&build);
  good = good && check_run("--train", run_step(builder, train_command));
  path_list programs = finish_watch(&watch);
  /* The merge comes first, since building again may run instrumented generators. */
  builder->has_feedback = count_training_files(builder->work) != 0;
  good = good && (!builder->has_feedback || merge_training(builder->work)) &&
         (!programs.count || replace_leftovers(builder, &programs));
  free_paths(&programs);
  return good;
}

void free_builder(project_builder *builder) {
  free_paths(&builder->tried);
  free_paths(&builder->unmeasured);
}
