#include "report/inputs.h"

#include "abi/counters_abi.h"
#include "abi/trace_abi.h"
#include "driver/object_files.h"
#include "support/command.h"
#include "support/memory.h"
#include "support/messages.h"
#include "support/text.h"

#include <fts.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>

/* Returns whether `path` is a remark file, or a folder with one somewhere below it. */
static bool find_remark_files(path_list *found, const char *path) {
  size_t before = found->count;
  FTS *walk =
      fts_open((char *[]){(char *)path, NULL}, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, NULL);
  for (const FTSENT *entry; walk && (entry = fts_read(walk));)
    if (entry->fts_info == FTS_F && is_remark_file(entry->fts_path))
      append_path(found, entry->fts_path);
  if (walk)
    fts_close(walk);
  return found->count > before;
}

static void add_compiled_file(report_options *options, const char *path) {
  char *copy = formatted("%s", path);
  if (!find_remark_files(&options->remark_files, dirname(copy))) {
    char *message =
        formatted("%s: its folder has no remark files, so the report shows no decisions; "
                  "compile and link with -fsave-optimization-record",
                  path);
    print_warning(message);
    free(message);
  }
  free(copy);
}

static bool has_feedback(const char *path) {
  return count_files(path, INSTR_FILE_SUFFIX) || count_files(path, INSTR_DEAD_SUFFIX) ||
         count_files(path, INSTR_TRACE_SUFFIX);
}

void add_report_input(report_options *options, const char *path) {
  if (is_perf_file(path))
    append_path(&options->perf_files, path);
  else if (kind_of_file(path) != OTHER_FILE)
    add_compiled_file(options, path);
  else if (!find_remark_files(&options->remark_files, path) || has_feedback(path))
    append_path(&options->feedback, path);
  sort_paths(&options->remark_files);
}
