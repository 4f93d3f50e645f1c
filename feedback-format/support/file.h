/* Files are read with pread and never mapped, so one that shrinks gives an error and no SIGBUS. */
#ifndef FB_SUPPORT_FILE_H
#define FB_SUPPORT_FILE_H

#include "support/bytes.h"

/* What we create is writable by its owner alone, whatever the umask. */
enum { FB_FILE_MODE = 0644, FB_FOLDER_MODE = 0755, FB_SCRIPT_MODE = 0755 };

/* This stands for version 2 in fb_file_prefix.form. It never occurs in a file. */
enum { FB_FORM_OPEN64 = 0 };

/* Merged files are written in this version. Tally files have INSTR_FILE_VERSION, as older merged
 * ones do. */
enum { FB_MERGED_VERSION = 4 };

/* Merged files and tally files both begin with these fields. */
typedef struct {
  char ident[16];
  uint32_t version;
  uint32_t form;
  uint64_t build; /* Files with equal values here probably have the same layouts. */
} fb_file_prefix;

extern const char fb_cut_short[];

/* Opens a regular file for reading. */
fb_problem fb_file_open(const char *path, int *file);
fb_problem fb_file_size(int file, uint64_t *size);
fb_problem fb_file_read(int file, uint64_t offset, void *bytes, size_t size);

/* Replaces the contents of `buffer`. The caller has checked that the file is that long. */
fb_problem fb_file_read_buffer(int file, uint64_t offset, uint64_t size, fb_buffer *buffer);

/* Does the same, but leaves the file's holes unread. Reading one would fill the page cache, and the
 * next write near it would then take disk space for all that was read. */
fb_problem fb_file_read_sparse(int file, uint64_t offset, uint64_t size, fb_buffer *buffer);

/* An open file, or else one that is in memory. */
typedef struct {
  int file;
  const fb_buffer *bytes; /* NULL for an open file. */
} fb_readable;

/* These do what the fb_file_ calls of their names do. */
fb_problem fb_readable_size(fb_readable from, uint64_t *size);
fb_problem fb_read(fb_readable from, uint64_t offset, void *bytes, size_t size);
fb_problem fb_read_buffer(fb_readable from, uint64_t offset, uint64_t size, fb_buffer *buffer);

/* Closes an open file, and leaves one in memory as it is. */
void fb_readable_close(fb_readable from);

/* Reads the prefix, and refuses what this release cannot read. */
fb_problem fb_file_read_prefix(int file, fb_file_prefix *prefix);

/* Returns a descriptor if `path` is a file of this form, else -1. */
int fb_file_open_form(const char *path, uint32_t form);

/* Returns whether `path` is a feedback file of any form that this release reads. */
bool fb_is_feedback(const char *path);

/* Replaces the file with the concatenated buffers, in such a way that `path` never names a partial
 * file. */
fb_problem fb_file_replace(const char *path, const fb_buffer *buffers, size_t count);

/* Returns whether `size` bytes at `offset` end at or before `limit`. */
static inline bool fb_fits(uint64_t offset, uint64_t size, uint64_t limit) {
  return offset <= limit && size <= limit - offset;
}

#endif
