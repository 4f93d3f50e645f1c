/* An open tally file: finding or creating it, growing it, and claiming its extents. */
#ifndef INSTR_RUNTIME_STORAGE_TALLY_FILE_H
#define INSTR_RUNTIME_STORAGE_TALLY_FILE_H

#include "os/atomic_file.h"
#include "os/process.h"
#include "storage/tally_head.h"

struct tally_file {
  struct tally_head *head;
  const char *stem;
  /* The descriptor stays open for the sake of a daemon that gives up the right to open the file.
   * The program may close it or reuse its number, so it is trusted only while it has this device
   * and inode. */
  int fd;
  uint64_t device;
  uint64_t inode;
  struct instr_tally_header *header; /* The file's first page, mapped; or NULL. */
  bool noted_unsaved;                /* This process is counted in the header's losses. */
  uint64_t epoch;                    /* Random, and new for each file; 0 before the first. */
  uint64_t searched;                 /* Shards before this offset were in use at the last search. */
  char folder[PATH_MAX];
  char pattern[FILE_NAME_SIZE]; /* See storage/profile_file.h. */
};

/* Prepares a zeroed tally. The caller then sets `folder`. */
void tally_init(struct tally_file *tally, struct tally_head *head, const char *stem);

/* Makes sure that `fd` refers to a whole file, which is opened or created if need be. */
int tally_open(struct tally_file *tally);

/* Called in a forked child. Locks belong to an open file description, so the child tries to get its
 * own. */
void tally_leave_parent(struct tally_file *tally);

void tally_close(struct tally_file *tally);

/* These tell readers what the file lacks. They need no descriptor and make no system call. */
void tally_note_sharing(struct tally_file *tally);
void tally_note_unsaved(struct tally_file *tally, bool has_unsaved_counts);

/* The remaining functions need an open file. */

int tally_read_end(const struct tally_file *tally, uint64_t *end);

/* Reads and checks the header of an extent. */
int tally_read_extent(const struct tally_file *tally, uint64_t offset, uint64_t end,
                      struct instr_extent *extent);

/* Adds a zeroed extent at `end`. The caller holds the file's lock. */
int tally_append(const struct tally_file *tally, uint64_t end, uint32_t kind, uint64_t size);

/* Finds or adds an extent that no live process owns, and makes it this process's until that ends.
 * `is_new` tells whether it was added, and so holds only zeros. */
int tally_claim(struct tally_file *tally, uint32_t kind, uint64_t size, uint64_t *offset,
                bool *is_new);
void tally_release(const struct tally_file *tally, uint64_t offset);

/* Finds the next extent from *offset on that this process owns. Returns the struct process that it
 * was claimed through, or NULL. */
struct process *tally_next_own(const struct tally_file *tally, uint64_t *offset);

#endif
