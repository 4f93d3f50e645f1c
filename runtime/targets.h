/* From the address of a call's target to its name id. */
#ifndef INSTR_RUNTIME_TARGETS_H
#define INSTR_RUNTIME_TARGETS_H

#include <stddef.h>
#include <stdint.h>

struct image;

enum { TARGET_CACHE_BITS = 14, MAX_LABEL_SIZE = 1 << 16 };

/* Read without the lock: a torn entry fails its check. */
struct cached_target {
  volatile uint64_t check; /* The target's key ^ name_id. A new salt thus empties the cache. */
  volatile uint64_t name_id;
};

struct target_cache {
  char label[MAX_LABEL_SIZE]; /* Scratch space for the holder of the lock. */
  struct cached_target entries[1 << TARGET_CACHE_BITS];
};

/* Returns the name id, and sees to it that the image's file has the label. Never 0. */
uint64_t target_name_id(struct image *image, const void *target, uint64_t key);

/* The same without the cache, for the holder of the lock. */
uint64_t target_identify(struct image *image, const void *target);

/* Sees to it that the image's file has a label, and returns its name id. Needs the lock. */
uint64_t target_record_label(struct image *image, const char *label, size_t size);

#endif
