/* Each compilation reads all of a folder of feedback, but only its own part of a merged file. So a
 * command that compiles several sources merges the feedback first. */
#ifndef INSTR_DRIVER_CC_MERGE_H
#define INSTR_DRIVER_CC_MERGE_H

#include "driver/cc_arguments.h"

/* Both are NULL if the compilations read the feedback as it was given. */
typedef struct {
  char *scratch;
  char *path;
} merged_feedback;

/* Merges the paths of the plugin's `use=` flags among `words`, if that saves time. Feedback that
 * draws an error or a warning is left to the plugin, which reports it. */
merged_feedback merge_for_sources(char *const *words, const compiler_arguments *line);

void remove_merged_feedback(merged_feedback *merged);

#endif
