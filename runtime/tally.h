/* An open tally file: finding or making it, growing it, and claiming its blocks. */
#ifndef INSTR_RUNTIME_TALLY_H
#define INSTR_RUNTIME_TALLY_H

#include "draft.h"
#include "head.h"
#include "process.h"

struct tally {
  struct process *process;
  struct head *head;
  const char *stem;
  /* Kept for a daemon that gives up the right to open the file. The program may close it at any
   * time, so it counts only while it has the file's device and inode. */
  int fd;
  uint64_t device;
  uint64_t inode;
  struct instr_tally_header *header; /* The file's first page, mapped; or NULL. */
  bool noted_unsaved;                /* This process is counted in the header's losses. */
  uint64_t epoch;                    /* Random; changes with the file. 0 if there has been none. */
  uint64_t searched;                 /* Blocks before this offset were taken when we last looked. */
  char folder[PATH_MAX];
};

/* Prepares a zeroed tally. The caller then sets `folder`. */
void tally_init(struct tally *tally, struct process *process, struct head *head, const char *stem);

/* Makes sure that `fd` is the file, which is opened or made if need be. */
int tally_open(struct tally *tally);

/* For a forked child. Locks belong to a file description, so it tries to get its own. */
void tally_leave_parent(struct tally *tally);

void tally_close(struct tally *tally);

/* These tell readers what the file lacks. They need no descriptor and make no system call. */
void tally_note_sharing(struct tally *tally);
void tally_note_unsaved(struct tally *tally, bool has_unsaved_counts);

/* The rest need an open file. */

int tally_read_end(const struct tally *tally, uint64_t *end);

/* Reads and checks the header of an extent. */
int tally_read_extent(const struct tally *tally, uint64_t offset, uint64_t end,
                      struct instr_extent *extent);

/* Adds a zeroed extent at `end`. The caller holds the file's lock. */
int tally_append(const struct tally *tally, uint64_t end, uint32_t kind, uint64_t size);

/* Finds or adds an extent that no live process owns, and makes it this process's until that ends.
 */
int tally_claim(struct tally *tally, uint32_t kind, uint64_t size, uint64_t *offset);
void tally_release(const struct tally *tally, uint64_t offset);

/* Finds the next extent from *offset on that this process owns. Returns the struct process that it
 * was claimed through, or NULL. */
struct process *tally_next_own(const struct tally *tally, uint64_t *offset);

#endif
