/* The blocks that this process has for one image, and which thread counts in each.
 *
 * A bias may be live in a register, so a block keeps its address for good. To change where its
 * counts go, other pages are mapped there. All of this needs the runtime's lock. */
#ifndef INSTR_RUNTIME_BLOCKS_H
#define INSTR_RUNTIME_BLOCKS_H

#include "baseline.h"
#include "tally.h"

struct image;

/* The pages behind a block. */
struct backing {
  struct instr_extent *extent; /* Their address; NULL if there are none. */
  uint64_t epoch;              /* Of the tally file; 0 for private memory. */
  uint64_t offset;
  struct baseline *baseline;
};

struct block {
  struct block *next;
  struct backing backing;
  uintptr_t thread_pointer;
  int thread_id; /* 0 if the block is free. */
};

struct blocks {
  struct block *first;
  struct block *suspect; /* The next to be checked for an ended thread. */
  struct block *spare;   /* Unused records, up to the end of their page. */
};

static inline uint64_t *backing_words(const struct backing *backing) {
  return (uint64_t *)(backing->extent + 1);
}

/* Returns the words of the calling thread's block, finding it one if need be. NULL if memory is
 * out. */
uint64_t *blocks_attach(struct image *image);

/* Whether any live thread but the caller has a block. */
bool blocks_have_other_threads(const struct image *image);

/* For an image that was loaded again, and starts with no bias in any thread. */
void blocks_forget_threads(struct blocks *blocks);

/* For a forked child: replaces the blocks that it may count in, and drops the others. */
void blocks_leave_parent(struct image *image, bool has_biases);

int blocks_reset(struct image *image);

/* Makes `folder`, an absolute path, the image's. */
int blocks_move(struct image *image, const char *folder);

#endif
