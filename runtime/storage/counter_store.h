/* The records of one image's shards, and of the pages behind them. */
#ifndef INSTR_RUNTIME_STORAGE_COUNTER_STORE_H
#define INSTR_RUNTIME_STORAGE_COUNTER_STORE_H

#include "storage/baseline.h"
#include "storage/spares.h"
#include "storage/target_names.h"

/* The pages behind a shard. */
struct backing {
  struct instr_extent *extent; /* Their address; NULL if there are none. */
  enum backing_kind {
    IN_MEMORY, /* Private memory, which has to be saved at exit. */
    IN_FILE,   /* An extent of the tally file. */
    IN_SPARES, /* One of the file's spare shards, within their mapping. */
    IN_PARENTS /* The extent of a parent process, for want of any other. */
  } kind;
  uint64_t epoch; /* Of the tally file, as is the extent's offset. */
  uint64_t offset;
  struct baseline *baseline;
};

struct shard {
  struct shard *next;
  struct backing backing;
  uintptr_t thread_pointer;
  int thread_id; /* 0 if the shard is free. */
  /* While it has lost its pages to another thread, private memory keeps this address for it. */
  struct instr_extent *vacant;
};

/* Everything that holds the counts of one image. */
struct counter_store {
  struct tally_head head;
  struct shard *shards;
  struct shard *next_to_check; /* Where the search for an ended thread goes on. */
  struct shard *free_records;
  size_t free_record_count;
  bool has_fixed_addresses; /* The shards were placed by shards_add_at. */
  atomic_bool is_crowded;   /* Threads park their shards; see storage/idle_shards.h. */
  atomic_bool is_confined;  /* The process has entered a sandbox, so no pages are lent. */
  unsigned losses;          /* How often a parked shard has been sought. */
  bool was_rescued;         /* A file holds an earlier state of the shards in private memory. */
  uint64_t period;          /* Random; changes when the counts start again from nothing. */
  struct labels *labels;
  struct spares spares;
  char stem[STEM_SIZE];
  struct tally_file tally;
};

static inline uint64_t *backing_words(const struct backing *backing) {
  return (uint64_t *)(backing->extent + 1);
}

/* Whether the pages are an extent of the tally file that is open, and this process has claimed it.
 */
static inline bool backing_is_claimed(const struct counter_store *store,
                                      const struct backing *backing) {
  return backing->extent && backing->kind == IN_FILE && backing->epoch == store->tally.epoch;
}

static inline bool shard_is_private(const struct shard *shard) {
  return shard->backing.extent && shard->backing.kind == IN_MEMORY;
}

#endif
