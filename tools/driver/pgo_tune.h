/* `instr pgo --tune`: tries each choice in turn, on top of those that it has kept so far. */
#ifndef INSTR_DRIVER_PGO_TUNE_H
#define INSTR_DRIVER_PGO_TUNE_H

#include "driver/choices.h"
#include "driver/pgo_build.h"

typedef struct {
  const char *option; /* The one that gave the command. */
  const char *command;
  double budget;    /* In seconds. */
  choice_set saved; /* What the work folder's tuning file says. */
} tuning_request;

/* Follows the optimised build. However it ends, it saves the choices that it has confirmed, and
 * builds with them. On failure, prints why and returns false. */
bool tune(project_builder *builder, const tuning_request *wanted);

#endif
