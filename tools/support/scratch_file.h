/* Temporary files without a name, which leave nothing behind however the process ends. Each
 * function prints why it failed. */
#ifndef INSTR_SUPPORT_SCRATCH_FILE_H
#define INSTR_SUPPORT_SCRATCH_FILE_H

#include <stdbool.h>
#include <stdint.h>

/* Returns a descriptor, or -1. */
int open_scratch_file(void);

/* An empty file gives 0. */
bool hash_scratch_file(int file, uint64_t *hash);

#endif
