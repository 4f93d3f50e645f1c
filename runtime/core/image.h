/* The runtime's record of one executable or shared library.
 *
 * An image's last destructor runs both at dlclose and at exit, and cannot tell which. After exit
 * begins, other destructors and threads still count. So the record and its shards are never freed:
 * they are retired, and used again if the same build is loaded once more. */
#ifndef INSTR_RUNTIME_CORE_IMAGE_H
#define INSTR_RUNTIME_CORE_IMAGE_H

#include "storage/shards.h"

#include <pthread.h>

/* The thread-local word in which each thread keeps the image's bias; see core/tls_slot.h. */
struct tls_slot {
  enum { SLOT_NONE, SLOT_OWN, SLOT_POOL, SLOT_KEY } kind;
  bool is_shared; /* With other images; see core/lanes.h. */
  pthread_key_t key;
  intptr_t offset;      /* From the thread pointer. */
  const uint64_t *base; /* The counter section that the biases in it were worked out for. */
};

/* A borrowed word keeps its value in every thread when the image is closed. */
static inline bool tls_slot_is_borrowed(const struct tls_slot *slot) {
  return slot->kind == SLOT_POOL || slot->kind == SLOT_KEY;
}

enum { TARGET_CACHE_BITS = 14, MAX_LABEL_SIZE = 1 << 16 };

/* The name ids of recent call targets. It is read without the lock: a torn entry fails its check.
 */
struct target_cache {
  char label[MAX_LABEL_SIZE]; /* Scratch space for the holder of the lock. */
  struct cached_target {
    volatile uint64_t check; /* The target's key ^ name_id. A new salt thus empties the cache. */
    volatile uint64_t name_id;
  } entries[1 << TARGET_CACHE_BITS];
};

typedef void target_observer(const struct instr_image *arena, uintptr_t address);

struct image {
  struct image *next;

  /* These point into the image, which may be gone once it is retired. */
  struct instr_image *anchor;
  uint64_t *section; /* The words that a bias of 0 counts in. */
  uintptr_t begin;
  uintptr_t end;
  bool retired;

  /* Set only for an arena, in which hand-written probes count; see probes/probe_arenas.h. It is
   * told of each new target of the arena's indirect calls. */
  target_observer *note_target;

  _Atomic uint32_t latest_stamp;
  struct tls_slot slot;
  struct counter_store store;
  struct target_cache targets;
};

static inline bool image_is_arena(const struct image *image) {
  return image->note_target != NULL;
}

/* Returns NULL until the image is registered, which another thread may be doing. */
static inline struct image *image_of(const struct instr_image *anchor) {
  return __atomic_load_n(&anchor->state, __ATOMIC_ACQUIRE);
}

/* A retired image is still loaded while the process exits. */
static inline bool image_is_loaded(const struct image *image) {
  return !image->retired ||
         (sys_readable(image->anchor, sizeof *image->anchor) && image->anchor->state == image);
}

/* The header of the shard that a bias other than 0 leads to. */
static inline struct instr_extent *image_shard(const struct image *image, intptr_t bias) {
  return pointer_to((uintptr_t)image->section + (uintptr_t)bias - sizeof(struct instr_extent));
}

/* The bias that leads to a shard's words, or 0 if there are none. */
static inline intptr_t image_bias(const struct image *image, const uint64_t *words) {
  return words ? (intptr_t)((uintptr_t)words - (uintptr_t)image->section) : 0;
}

/* Copies of the runtime work on each other's state, so only those that agree on this may meet. */
static inline uint64_t runtime_version(void) {
  return hash_mix(instr_name_id(INSTR_VERSION, sizeof INSTR_VERSION),
                  sizeof(struct image) + sizeof(struct process));
}

#endif
