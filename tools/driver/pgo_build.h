/* Runs the project's build so that all of it goes through the compilers in the work folder. */
#ifndef INSTR_DRIVER_PGO_BUILD_H
#define INSTR_DRIVER_PGO_BUILD_H

#include "driver/pgo_work.h"
#include "support/path_list.h"

#include <time.h>

typedef struct {
  work_folder *work;
  const char *build_command;
  const char *clean_command; /* May be NULL. */
  const path_list *prebuilt;

  /* The rest starts zeroed. */
  double deadline; /* For its commands, as in run_setup. */
  double seconds;  /* How long the latest whole build took. */
  bool has_built;
  struct timespec start; /* Of the latest build, by the file system's clock. */
  path_list tried;       /* The leftovers that the build has been asked to make again. */
  path_list unmeasured;  /* Those that stay as they are. */
  bool replaced_leftovers;
  bool has_feedback; /* From the latest training. */
} project_builder;

/* Each prints why it failed. */

/* Builds everything that the last build made. `option` and `value` are the mode of `instr cc`. */
bool build_project(project_builder *builder, const char *option, const char *value);

/* Has the build make only its programs and shared libraries again. Returns false, and need not say
 * why, if the build cannot do that. */
bool relink_project(project_builder *builder, const char *option, const char *value);

/* Follows a training build, and has it make again the leftovers that it linked. */
bool replace_linked_leftovers(project_builder *builder);

/* Runs the training command and merges its feedback. Then has the build make again the leftovers
 * that it ran. */
bool train_and_replace_leftovers(project_builder *builder, const char *train_command);

void free_builder(project_builder *builder);

#endif
