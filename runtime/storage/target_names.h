/* The labels (names) of call targets that are not in an image's module tables, such as functions of
 * libc. They are kept in memory, for snapshots and in case the file changes. Each is written to the
 * tally file only once, over all runs. */
#ifndef INSTR_RUNTIME_STORAGE_TARGET_NAMES_H
#define INSTR_RUNTIME_STORAGE_TARGET_NAMES_H

#include "os/strings.h"
#include "storage/tally_file.h"

/* NULL stands for an empty set. */
struct labels;

/* Gets the set's memory now, for a process that may be unable to later. */
void labels_prepare(struct labels **labels);

/* Returns the label's name id, or 0 if there is no room for it. */
uint64_t labels_add(struct labels **labels, const char *label, size_t size);

/* Writes to the file the labels that it lacks. */
int labels_save(struct labels *labels, struct tally_file *tally);

/* Writes all the labels as one extent at *end, and advances *end. */
int labels_write_extent(const struct labels *labels, int fd, uint64_t *end);

/* The size of the label at `bytes`, or 0 if it does not end within `limit`. */
size_t label_size(const char *bytes, size_t limit);

/* Adds a number to a declared module's label, in at most LABEL_NUMBER_SIZE bytes. */
enum { LABEL_NUMBER_SIZE = 17 };
void label_add_number(struct text *text, uint64_t number);

#endif
