/* The work folder of `instr pgo`:
 *
 * - bin/: the tools that the project sees, which are scripts that run `instr cc`, llvm-ar and so on
 * - outputs: the log of what the compilers made and linked in the latest build
 * - training/: what the training runs write
 * - feedback.instr: the sum of that
 * - feedback.tuning: the choices that tuning kept
 * - tuning.log: what its builds printed
 *
 * The scripts are rewritten for each build, so a project that recorded their paths when it was
 * configured gets each build's mode. Each function prints why it failed. */
#ifndef INSTR_DRIVER_PGO_WORK_H
#define INSTR_DRIVER_PGO_WORK_H

#include "driver/cc_lto.h"
#include "driver/cc_toolchain.h"

#include <stddef.h>
#include <time.h>

typedef struct {
  toolchain tools;
  char *bin;
  char *log;
  char *training;
  char *feedback;
  char *tuning;
  char *tuning_log;
  const char *choices; /* A list that stands in for the tuning file, or NULL. */
  link_options link;   /* Passed on to `instr cc`. */
  char *remarks_flag;  /* Passed on to `instr cc`, unless it is NULL. */
} work_folder;

/* Makes the folder, and points this process's environment at it. The caller frees *work, even
 * after a failure. */
bool open_work_folder(const char *folder, const char *clang, work_folder *work);
void free_work_folder(work_folder *work);

/* `option` selects the mode of `instr cc`. `value` may be NULL. */
bool write_compilers(const work_folder *work, const char *option, const char *value);

/* Empties the log. *now gets the time by the file system's clock, which may lag the system's. */
bool restart_log(const work_folder *work, struct timespec *now);

bool clear_training(const work_folder *work);
size_t count_training_files(const work_folder *work);
bool merge_training(const work_folder *work);

#endif
