/* The records of a process's dead writes. They live in a mapping of its file, so there is nothing
 * to write at the end. Threads and signal handlers find and add them without a lock: each bucket of
 * a hash table is a binary trie on the hash's other bits, whose links are set once. */
#ifndef INSTR_RUNTIME_DEAD_WRITES_RECORDS_H
#define INSTR_RUNTIME_DEAD_WRITES_RECORDS_H

#include "abi/trace_abi.h"

#include <stdbool.h>
#include <stddef.h>

enum { BUCKET_BITS = 16 };

struct record_key {
  uint32_t tag, a, b, c;
};

extern __attribute__((visibility("hidden"))) struct dead_records {
  struct instr_dead_record *all; /* NULL if there is no file. */
  uint32_t *buckets;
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

static inline void record_set_key(struct instr_dead_record *record, struct record_key key) {
  record->key[0] = key.a;
  record->key[1] = key.b;
  record->key[2] = key.c;
  __atomic_store_n(&record->tag, key.tag, __ATOMIC_RELEASE);
}

/* Returns the link that leads to the key's record or, if there is none, the empty link where it
 * belongs. */
static inline uint32_t *records_link(struct record_key key, struct instr_dead_record **found) {
  uint32_t hash = (key.a + key.tag) * 0x9e3779b1U + key.b * 0x85ebca6bU + key.c * 0xc2b2ae35U;
  uint32_t *link = &dead_records.buckets[hash >> (32 - BUCKET_BITS)];
  for (uint32_t number; (number = __atomic_load_n(link, __ATOMIC_ACQUIRE)); hash <<= 1) {
    struct instr_dead_record *record = &dead_records.all[number];
    if (record->key[0] == key.a && record->key[1] == key.b && record->key[2] == key.c &&
        record->tag == key.tag) {
      *found = record;
      return link;
    }
    link = &record->children[hash >> (31 - BUCKET_BITS) & 1];
  }
  *found = NULL;
  return link;
}

static inline struct instr_dead_record *records_find(struct record_key key) {
  struct instr_dead_record *found;
  records_link(key, &found);
  return found;
}

#endif
