/* One thread-local word for any number of images.
 *
 * Static TLS has room for few words, and a program may open hundreds of libraries. Those that find
 * no word of their own share this one, so in each thread they all have the same bias. A lane is one
 * such bias: for every sharing image, a shard is mapped at that distance from its counter section.
 * This costs a shard for each image and thread, even if the thread never runs the image's code.
 *
 * Every function needs the runtime's lock. */
#ifndef INSTR_RUNTIME_CORE_LANES_H
#define INSTR_RUNTIME_CORE_LANES_H

#include "core/image.h"

/* Offers a word for sharing. Returns true if it was needed, which is so only for the first. */
bool lanes_take_word(const struct tls_slot *word);

/* Gives a newly loaded image the shared word, and a shard in each lane. The image is left without a
 * slot if there is no such word, or if an address is in use. */
void lanes_join(struct image *image);

/* Unmaps an image's shards, in which no thread may be counting, and takes its slot away. */
void lanes_leave(struct image *image);

/* Returns the calling thread's lane, making one if need be; 0 on failure. */
intptr_t lanes_attach(void);

/* For a forked child, after its images have dropped the shards of other threads. */
void lanes_leave_parent(void);

#endif
