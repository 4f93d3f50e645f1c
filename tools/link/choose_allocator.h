/* Decides whether a program gets mimalloc, and huge pages for its heap; see docs/allocator.md. */
#ifndef INSTR_LINK_CHOOSE_ALLOCATOR_H
#define INSTR_LINK_CHOOSE_ALLOCATOR_H

#include "link/link_line.h"

#include <instr/feedback.h>

/* The caller frees the strings. */
typedef struct {
  char *object; /* The file to link, or NULL to leave the heap alone. */
  bool is_mimalloc;
  bool has_large_heap;
  char *reason; /* This follows "because". */
} allocator_choice;

/* `profile` may be NULL. `prefix` is where instr is installed. */
allocator_choice choose_allocator(const link_line *line, fb_profile *profile, const char *prefix,
                                  const char *scratch);

/* The words that follow "is linked". */
const char *describe_allocator(const allocator_choice *choice);

/* Adds the chosen object, if any, to a command that has no inputs yet. */
void add_allocator(word_list *words, const link_line *line, const allocator_choice *choice);

#endif
