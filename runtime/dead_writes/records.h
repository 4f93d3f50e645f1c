/* The records of a process's dead writes. They live in a mapping of its file, so there is nothing
 * to write at the end. Threads and signal handlers find and add them without a lock: each bucket of
 * a hash table is a binary trie on the hash's other bits, whose links are set once. */
#ifndef INSTR_RUNTIME_DEAD_WRITES_RECORDS_H
#define INSTR_RUNTIME_DEAD_WRITES_RECORDS_H

#include "abi/trace_abi.h"

#include <stdbool.h>
#include <stddef.h>

enum { BUCKET_BITS = 16, RECENT_BITS = 16 };

struct record_key {
  uint32_t tag, a, b, c;
};

extern __attribute__((visibility("hidden"))) struct dead_records {
  struct instr_dead_record *all; /* NULL if there is no file. */
  uint32_t *buckets;
  /* The record that was last found for each hash. A hot record may lie deep in its trie. */
  uint32_t recent[1 << RECENT_BITS];
} dead_records;

/* Needs the runtime's lock. Returns false, with a warning, if there can be no results. If the file
 * fails later, `prepare_replacement` is given the zeros that are about to replace the records. */
bool records_start(const struct instr_site_module *module, void (*prepare_replacement)(void *));

/* Gives a forked child a file of its own, with its parent's contexts but none of its counts. */
void records_leave_parent(void);

/* Says once that the results will be incomplete, because of the negated errno value `error`. */
void records_give_up(int error);

/* Returns `count` zeroed, consecutive records, or NULL if the file cannot grow. */
struct instr_dead_record *records_allocate(uint32_t count);

/* Makes a finished record findable. If one with its key got there first, returns that instead. */
struct instr_dead_record *records_publish(struct instr_dead_record *record);

/* Adds a record with this key and a value of 0. Returns NULL if the file cannot grow. */
struct instr_dead_record *records_add(struct record_key key);

static inline void record_set_key(struct instr_dead_record *record, struct record_key key) {
  record->key[0] = key.a;
  record->key[1] = key.b;
  record->key[2] = key.c;
  __atomic_store_n(&record->tag, key.tag, __ATOMIC_RELEASE);
}

static inline uint32_t record_hash(struct record_key key) {
  return (key.a + key.tag) * 0x9e3779b1U + key.b * 0x85ebca6bU + key.c * 0xc2b2ae35U;
}

static inline bool record_has_key(const struct instr_dead_record *record, struct record_key key) {
  return record->key[0] == key.a && record->key[1] == key.b && record->key[2] == key.c &&
         record->tag == key.tag;
}

/* Returns NULL unless the key's record was the last one found for its hash. */
__attribute__((always_inline)) static inline struct instr_dead_record *
records_find_recent(struct record_key key) {
  uint32_t *slot = &dead_records.recent[record_hash(key) >> (32 - RECENT_BITS)];
  struct instr_dead_record *record = &dead_records.all[__atomic_load_n(slot, __ATOMIC_ACQUIRE)];
  return record_has_key(record, key) ? record : NULL;
}

/* Returns NULL if there is no record with the key. */
struct instr_dead_record *records_search(struct record_key key);

__attribute__((always_inline)) static inline struct instr_dead_record *
records_find(struct record_key key) {
  struct instr_dead_record *found = records_find_recent(key);
  return found ? found : records_search(key);
}

__attribute__((always_inline)) static inline struct instr_dead_record *
records_obtain(struct record_key key) {
  struct instr_dead_record *found = records_find(key);
  return found ? found : records_add(key);
}

static inline void records_count(struct instr_dead_record *record, uint64_t amount) {
  if (record->tag >> INSTR_LANE_SHIFT < INSTR_OWN_LANES)
    record->value += amount;
  else
    __atomic_fetch_add(&record->value, amount, __ATOMIC_RELAXED);
}

#endif
