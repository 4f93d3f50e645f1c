/* The head of a tally file is all that comes before the extents: the header, the list of modules
 * and the module tables. It depends only on the build, so it tells whether a file belongs to an
 * image. */
#ifndef INSTR_RUNTIME_STORAGE_TALLY_HEAD_H
#define INSTR_RUNTIME_STORAGE_TALLY_HEAD_H

#include "abi/counters_abi.h"

#include <stdbool.h>
#include <stddef.h>

struct tally_head {
  /* The header of a file without extents, followed by the list of modules. Address space for the
   * module tables comes next, but they are copied there only to write a file. */
  struct instr_tally_header *header;
  /* The head with its tables, or NULL. This is either `header` or a mapping of a file. Unlike the
   * image, it survives dlclose. */
  const uint8_t *whole;
  const struct instr_module *modules; /* The image's; NULL once that may be unloaded. */
};

/* The address that corresponds to word 0 of a shard. It lies up to a page before the image's first
 * word, so that every bias is a whole number of pages; see core/lanes.h. */
uint64_t *head_first_word(const struct instr_image *image);

int head_create(struct tally_head *head, const struct instr_image *image);
void head_destroy(struct tally_head *head);

static inline const struct instr_tally_module *head_modules(const struct tally_head *head) {
  return (const struct instr_tally_module *)(head->header + 1);
}

static inline size_t head_size(const struct tally_head *head) {
  return (size_t)head->header->first_extent;
}

static inline size_t head_shard_words(const struct tally_head *head) {
  return (size_t)head->header->shard_words;
}

/* The size of a shard's extent. */
size_t head_shard_size(const struct tally_head *head);

/* Called before the image, and with it the module tables, may be unloaded. */
void head_leave_image(struct tally_head *head);

/* Returns 0 if the file, which is long enough, starts with this head, and -EBADMSG if not. */
int head_compare(struct tally_head *head, int fd);

/* Writes the head of a file that ends at `end`. */
int head_write(struct tally_head *head, int fd, uint64_t end);

#endif
