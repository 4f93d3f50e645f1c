#include "driver/cc_merge.h"

#include "support/process.h"

#include <instr/feedback.h>
#include <libiberty/libiberty.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* Merging takes about as long as three compilations take to read the feedback. */
enum { FEWEST_SOURCES = 5 };

/* These options would put the temporary file's name in an output. */
static const char shows_paths[] = "-M* -Wp,-M* --*dependencies -[fg]record-* -E --preprocess -###";

static void note_warning(void *has_warned, const char *message) {
  (void)message;
  *(bool *)has_warned = true;
}

static bool is_folder(const char *path) {
  struct stat status;
  return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static bool merge(const path_list *inputs, const char *output) {
  bool has_warned = false;
  const fb_options options = {
      .size = sizeof options, .copies = true, .warn = note_warning, .context = &has_warned};
  fb_profile *profile = NULL;
  bool merged = fb_profile_open((const char *const *)inputs->paths, inputs->count, &options,
                                &profile, NULL) == FB_OK &&
                !has_warned && fb_profile_write(profile, output, NULL) == FB_OK;
  fb_profile_close(profile);
  return merged;
}

merged_feedback merge_for_sources(char *const *words, const compiler_arguments *line) {
  merged_feedback merged = {0};
  if (line->source_count < FEWEST_SOURCES)
    return merged;
  for (char **word = line->words + 1; *word; word++)
    if (is_among(*word, shows_paths))
      return merged;
  path_list inputs = {0};
  for (; *words && strcmp(*words, "--") != 0; words++)
    if (feedback_named_by(*words))
      append_path(&inputs, feedback_named_by(*words));
  if ((inputs.count > 1 || (inputs.count == 1 && is_folder(inputs.paths[0]))) &&
      (merged.scratch = make_scratch_folder())) {
    merged.path = concat(merged.scratch, "/feedback.instr", NULL);
    if (!merge(&inputs, merged.path))
      remove_merged_feedback(&merged);
  }
  free_paths(&inputs);
  return merged;
}

void remove_merged_feedback(merged_feedback *merged) {
  remove_scratch_folder(merged->scratch);
  free(merged->path);
  *merged = (merged_feedback){0};
}
