/* Counting indirect calls, which takes finding the name id for the address of a target. */
#ifndef INSTR_RUNTIME_CORE_CALL_TARGETS_H
#define INSTR_RUNTIME_CORE_CALL_TARGETS_H

#include "core/image.h"

/* Gives name ids to the targets that were counted before the image was registered. Needs the lock.
 */
void targets_name_early_calls(struct image *image);

#endif
