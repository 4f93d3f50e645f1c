/* From the address of a call's target to its name id. */
#ifndef INSTR_RUNTIME_TARGETS_H
#define INSTR_RUNTIME_TARGETS_H

#include <stddef.h>
#include <stdint.h>

struct image;

/* Returns the name id, and sees to it that the image's file has the label. Never 0. */
uint64_t target_name_id(struct image *image, const void *target, uint64_t key);

/* Gives name ids to the targets that were counted before the image was registered. Needs the lock.
 */
void targets_name_early_calls(struct image *image);

#endif
