/* The shards that this process has for one image, and which thread counts in each.
 *
 * A thread's bias may be live in a register, so a shard keeps its address for good. To change where
 * its counts go, other pages are mapped at that address. Every function needs the runtime's lock.
 */
#ifndef INSTR_RUNTIME_STORAGE_SHARDS_H
#define INSTR_RUNTIME_STORAGE_SHARDS_H

#include "storage/counter_store.h"

/* Returns the words of the shard that the calling thread has, or NULL. Makes no system call. */
uint64_t *shards_find_own(const struct counter_store *store);

/* The same, but finds the thread a shard if it has none. Returns NULL if memory is out. */
uint64_t *shards_attach(struct counter_store *store);

/* Adds a shard whose words start at `words`. Returns false if that address is in use. */
bool shards_add_at(struct counter_store *store, uint64_t *words, uintptr_t thread_pointer);

/* Records that another thread now counts in the shard at `words`. */
void shards_pass_on(struct counter_store *store, const uint64_t *words, uintptr_t thread_pointer);

/* Gives up the shard at `words`, or all shards if that is NULL. No thread may count there. */
void shards_drop(struct counter_store *store, const uint64_t *words);

/* Whether any live thread but the caller has a shard. */
bool shards_have_other_threads(const struct counter_store *store);

/* For an image that was loaded again, and starts with no bias in any thread. */
void shards_forget_threads(struct counter_store *store);

/* For a forked child: replaces the shards that it may count in, and drops the others. Returns true
 * if the calling thread's shard now has another address, so that its bias must change. */
bool shards_leave_parent(struct counter_store *store, bool has_biases);

/* Prepares for a process that will have no access to the file, and perhaps no system calls. */
void shards_set_aside_spares(struct counter_store *store);

/* Called after `lost` has been replaced by private memory. If the file was cut, the shards that
 * were there move to a new file, provided that `may_use_file` is set. */
void shards_recover(struct counter_store *store, const struct mapping *lost, bool may_use_file);

/* Makes sure that the file has a label, and returns its name id. */
uint64_t shards_record_label(struct counter_store *store, const char *label, size_t size);

int shards_reset(struct counter_store *store);

/* Sends counts from now on to `folder`, an absolute path. */
int shards_move(struct counter_store *store, const char *folder);

#endif
