/* The labels of call targets that an image's module tables lack. They are kept in memory, for
 * snapshots and for a change of file, and each is written to the tally file once over all runs. */
#ifndef INSTR_RUNTIME_LABELS_H
#define INSTR_RUNTIME_LABELS_H

#include "tally.h"
#include "text.h"

/* NULL stands for an empty set. */
struct labels;

/* Gets the set's memory now, for a process that may be unable to later. */
void labels_prepare(struct labels **labels);

/* Returns the label's name id, or 0 if there is no room for it. */
uint64_t labels_add(struct labels **labels, const char *label, size_t size);

/* Writes those that the file lacks. */
int labels_save(struct labels *labels, struct tally *tally);

/* Writes them all as one extent at *end, and advances that. */
int labels_write_extent(const struct labels *labels, int fd, uint64_t *end);

/* The size of the label at `bytes`, or 0 if it does not end within `limit`. */
size_t label_size(const char *bytes, size_t limit);

/* Adds a number to a declared module's label, in at most LABEL_NUMBER_SIZE bytes. */
enum { LABEL_NUMBER_SIZE = 17 };
void label_add_number(struct text *text, uint64_t number);

#endif
