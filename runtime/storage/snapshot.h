/* Writing this process's own counts as a complete tally file. Both functions need the lock. */
#ifndef INSTR_RUNTIME_STORAGE_SNAPSHOT_H
#define INSTR_RUNTIME_STORAGE_SNAPSHOT_H

#include "storage/shards.h"

/* `folder` is changed during the call. */
int snapshot_write(struct counter_store *store, char *folder);

/* Whether any shard is in private memory. Makes no system call. */
bool snapshot_is_needed(const struct counter_store *store);

/* Tries to save the shards that are in private memory, if any, in the store's own folder. */
void snapshot_rescue(struct counter_store *store);

#endif
