/* The work folder of `instr pgo`:
 *
 *     bin/            the compilers that the project sees: scripts that run `instr cc`
 *     outputs         the log of what they made in the latest build
 *     training/       what the training runs write
 *     feedback.instr  the sum of that
 *
 * The scripts are rewritten for each build, so a project that was configured once follows along.
 * Each function prints why it failed. */
#ifndef INSTR_PGO_WORK_H
#define INSTR_PGO_WORK_H

#include "cc_toolchain.h"

typedef struct {
  toolchain tools;
  char *bin;
  char *log;
  char *training;
  char *feedback;
} work_folder;

/* Makes the folder, and points this process's environment at it. The caller frees *work, even
 * after a failure. */
bool open_work_folder(const char *folder, const char *clang, work_folder *work);
void free_work_folder(work_folder *work);

/* `option` selects the mode of `instr cc`. `value` may be NULL. */
bool write_compilers(const work_folder *work, const char *option, const char *value);

/* Removes what the compilers made last time, so that any build system makes it again. */
bool remove_outputs(const work_folder *work);

bool clear_training(const work_folder *work);
bool merge_training(const work_folder *work);

#endif
