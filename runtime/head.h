/* The head of a tally file: all that comes before the extents. It depends on the build alone. */
#ifndef INSTR_RUNTIME_HEAD_H
#define INSTR_RUNTIME_HEAD_H

#include "abi/counters_abi.h"

#include <stdbool.h>
#include <stddef.h>

struct head {
  /* The header, of a file without extents, and the module array. Address space for the tables
   * follows, but they are copied in only to write a file. */
  struct instr_tally_header *header;
  /* The whole head, once there is one: `header` or a file's. Unlike the image, it survives dlclose.
   */
  const uint8_t *whole;
  const struct instr_module *modules; /* The image's; NULL once that may be unloaded. */
};

/* The address that corresponds to word 0 of a shard. It lies up to a page before the image's first
 * word, so that every bias is a whole number of pages; see lanes.h. */
uint64_t *head_first_word(const struct instr_image *image);

int head_create(struct head *head, const struct instr_image *image);
void head_destroy(struct head *head);

static inline const struct instr_tally_module *head_modules(const struct head *head) {
  return (const struct instr_tally_module *)(head->header + 1);
}

static inline size_t head_size(const struct head *head) {
  return (size_t)head->header->first_extent;
}

static inline size_t head_block_words(const struct head *head) {
  return (size_t)head->header->block_words;
}

/* The size of a block's extent. */
size_t head_block_size(const struct head *head);

/* Called before the image, and with it the module tables, may be unloaded. */
void head_leave_image(struct head *head);

/* Returns 0 if the file, which is long enough, starts with this head, and -EBADMSG if not. */
int head_compare(struct head *head, int fd);

/* Writes the head of a file that ends at `end`. */
int head_write(struct head *head, int fd, uint64_t end);

#endif
