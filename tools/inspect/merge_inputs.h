/* The paths that `instr merge` reads, and what lies beside them. */
#ifndef INSTR_INSPECT_MERGE_INPUTS_H
#define INSTR_INSPECT_MERGE_INPUTS_H

#include "support/path_list.h"

#include <stdint.h>

/* A zeroed list is empty. */
typedef struct {
  path_list list;
  uint64_t *weights;
} merge_inputs;

void add_input(merge_inputs *inputs, const char *path, uint64_t weight);

/* Adds the files that runs wrote beside a named one for their other images, with its weight. See
 * abi/profile_files.h. */
void add_siblings(merge_inputs *inputs);

/* Returns false, after printing why, if the output would lie beside its parts in a folder of
 * feedback, where a later reader would count them twice. If it is not plain that the folder is ever
 * read whole, this only warns. */
bool check_output(const merge_inputs *inputs, const char *output);

void free_inputs(merge_inputs *inputs);

#endif
