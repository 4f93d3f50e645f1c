/* Loading and unloading images, and giving their threads shards. */
#ifndef INSTR_RUNTIME_CORE_REGISTER_H
#define INSTR_RUNTIME_CORE_REGISTER_H

#include "core/image.h"

/* Registers an image that is in no loaded object, and gives it a shard. Needs the lock. Returns
 * false if memory is out. */
bool image_register_arena(struct instr_image *anchor, const char *file_prefix,
                          target_observer *note_target);

/* Moves what was counted with a bias of 0 to the calling thread's shard. Needs the lock. */
void image_drain(struct image *image);

#endif
