#include "support/file.h"

#include "abi/counters_abi.h"
#include "abi/open64_ident.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { TEMPORARY_NAME_TRIES = 1000 };

const char fb_cut_short[] = "the file is cut short";

fb_problem fb_file_open(const char *path, int *file) {
  /* Without O_NONBLOCK, opening a FIFO would wait for a writer. */
  *file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
  if (*file < 0)
    return fb_system_problem();
  struct stat status;
  if (fstat(*file, &status) == 0 && S_ISREG(status.st_mode))
    return NULL;
  close(*file);
  *file = -1;
  return fb_not_a_file;
}

fb_problem fb_file_size(int file, uint64_t *size) {
  struct stat status;
  if (fstat(file, &status) != 0)
    return fb_system_problem();
  *size = (uint64_t)status.st_size;
  return NULL;
}

fb_problem fb_file_read(int file, uint64_t offset, void *bytes, size_t size) {
  for (size_t done = 0; done < size;) {
    ssize_t got = pread(file, (char *)bytes + done, size - done, (off_t)(offset + done));
    if (got == 0)
      return fb_cut_short;
    if (got > 0)
      done += (size_t)got;
    else if (errno != EINTR)
      return fb_system_problem();
  }
  return NULL;
}

fb_problem fb_file_read_buffer(int file, uint64_t offset, uint64_t size, fb_buffer *buffer) {
  return fb_read_buffer((fb_readable){file, NULL}, offset, size, buffer);
}

fb_problem fb_readable_size(fb_readable from, uint64_t *size) {
  if (!from.bytes)
    return fb_file_size(from.file, size);
  *size = from.bytes->size;
  return NULL;
}

fb_problem fb_read(fb_readable from, uint64_t offset, void *bytes, size_t size) {
  if (!from.bytes)
    return fb_file_read(from.file, offset, bytes, size);
  if (!fb_fits(offset, size, from.bytes->size))
    return fb_cut_short;
  memcpy(bytes, from.bytes->bytes + offset, size);
  return NULL;
}

fb_problem fb_read_buffer(fb_readable from, uint64_t offset, uint64_t size, fb_buffer *buffer) {
  buffer->size = 0;
  uint8_t *bytes = fb_buffer_extend(buffer, size);
  return bytes ? fb_read(from, offset, bytes, size) : fb_no_memory;
}

void fb_readable_close(fb_readable from) {
  if (!from.bytes)
    close(from.file);
}

/* Returns the next offset of data or of a hole, at most `end`. A file system that cannot tell has
 * only data. */
static uint64_t seek(int file, uint64_t offset, int whence, uint64_t end) {
  off_t found = lseek(file, (off_t)offset, whence);
  if (found < 0)
    return whence == SEEK_HOLE || errno == ENXIO ? end : offset;
  return (uint64_t)found < end ? (uint64_t)found : end;
}

fb_problem fb_file_read_sparse(int file, uint64_t offset, uint64_t size, fb_buffer *buffer) {
  buffer->size = 0;
  uint8_t *bytes = fb_buffer_extend(buffer, size);
  fb_problem problem = bytes ? NULL : fb_no_memory;
  for (uint64_t next = offset, end = offset + size; !problem && next < end;) {
    uint64_t data = seek(file, next, SEEK_DATA, end);
    memset(bytes + (next - offset), 0, data - next);
    next = data < end ? seek(file, data, SEEK_HOLE, end) : end;
    if (next <= data)
      next = end;
    problem = fb_file_read(file, data, bytes + (data - offset), next - data);
  }
  /* The end of a file that has been cut looks like a hole. */
  uint64_t file_size = 0;
  if (!problem)
    problem = fb_file_size(file, &file_size);
  return !problem && file_size < offset + size ? fb_cut_short : problem;
}

/* Returns whether the file starts with FB_OPEN64_CG_IDENT. Plain text may start with those digits
 * too, but has no NUL after them. */
static bool starts_like_cg(const fb_file_prefix *prefix, bool is_cut) {
  size_t length = strnlen(prefix->ident, sizeof prefix->ident);
  return (is_cut ? length >= strlen(INSTR_FILE_IDENT) : length == strlen(FB_OPEN64_CG_IDENT)) &&
         memcmp(prefix->ident, FB_OPEN64_CG_IDENT, length) == 0;
}

fb_problem fb_file_read_prefix(int file, fb_file_prefix *prefix) {
  static const char ident[sizeof prefix->ident] = INSTR_FILE_IDENT;
  *prefix = (fb_file_prefix){0};
  fb_problem problem = fb_file_read(file, 0, prefix, sizeof *prefix);
  if (problem && problem != fb_cut_short)
    return problem;
  if (memcmp(prefix->ident, ident, strlen(ident)) != 0 && !starts_like_cg(prefix, problem != NULL))
    return fb_not_feedback;
  if (problem)
    return problem;
  if (prefix->version == FB_OPEN64_VERSION) {
    prefix->form = FB_FORM_OPEN64;
    prefix->build = 0;
    return NULL;
  }
  uint32_t swapped = __builtin_bswap32(prefix->version);
  if (swapped == FB_OPEN64_VERSION || swapped == INSTR_FILE_VERSION || swapped == FB_MERGED_VERSION)
    return fb_other_byte_order;
  if (prefix->version != INSTR_FILE_VERSION &&
      (prefix->version != FB_MERGED_VERSION || prefix->form == INSTR_FORM_TALLY))
    return fb_other_version;
  if (memcmp(prefix->ident, ident, sizeof ident) != 0 ||
      (prefix->form != INSTR_FORM_MERGED && prefix->form != INSTR_FORM_TALLY))
    return "the file header is not that of a merged or a tally file";
  return NULL;
}

int fb_file_open_form(const char *path, uint32_t form) {
  int file = -1;
  fb_file_prefix prefix;
  if (fb_file_open(path, &file))
    return -1;
  if (!fb_file_read_prefix(file, &prefix) && prefix.form == form)
    return file;
  close(file);
  return -1;
}

bool fb_is_feedback(const char *path) {
  int file = -1;
  fb_file_prefix prefix;
  if (fb_file_open(path, &file))
    return false;
  fb_problem problem = fb_file_read_prefix(file, &prefix);
  close(file);
  return !problem;
}

static fb_problem write_buffer(int file, const fb_buffer *buffer) {
  for (size_t done = 0; done < buffer->size;) {
    ssize_t put = write(file, buffer->bytes + done, buffer->size - done);
    if (put >= 0)
      done += (size_t)put;
    else if (errno != EINTR)
      return fb_system_problem();
  }
  return NULL;
}

static fb_problem write_and_close(int file, const fb_buffer *buffers, size_t count) {
  fb_problem problem = NULL;
  for (size_t i = 0; i < count && !problem; i++)
    problem = write_buffer(file, &buffers[i]);
  /* EINVAL means a pipe or a device, which has nothing to sync. */
  if (!problem && fsync(file) != 0 && errno != EINVAL)
    problem = fb_system_problem();
  if (close(file) != 0 && !problem)
    problem = fb_system_problem();
  return problem;
}

/* Creates a temporary file in the folder of `path`. Its name is hidden, so that readers of the
 * folder skip it. mkstemp is not used because it ignores the umask. */
static fb_problem create_beside(const char *path, char **name, int *file) {
  const char *slash = strrchr(path, '/');
  int folder_length = slash ? (int)(slash - path) + 1 : 0;
  for (unsigned attempt = 0;; attempt++) {
    if (asprintf(name, "%.*s.merge-%d-%u.tmp", folder_length, path, getpid(), attempt) < 0)
      return fb_no_memory;
    *file = open(*name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, FB_FILE_MODE);
    if (*file >= 0)
      return NULL;
    bool taken = errno == EEXIST;
    fb_problem problem = fb_system_problem();
    free(*name);
    *name = NULL;
    if (!taken || attempt == TEMPORARY_NAME_TRIES)
      return problem;
  }
}

static fb_problem write_and_rename(const char *path, const fb_buffer *buffers, size_t count) {
  char *temporary = NULL;
  int file = -1;
  fb_problem problem = create_beside(path, &temporary, &file);
  if (problem)
    return problem;
  /* Keep the old file's mode, so that a private file stays private. Some file systems have no
   * modes, so failure is not an error. */
  struct stat old;
  if (stat(path, &old) == 0)
    (void)fchmod(file, old.st_mode & ACCESSPERMS & ~(mode_t)(S_IWGRP | S_IWOTH));
  problem = write_and_close(file, buffers, count);
  if (!problem && rename(temporary, path) != 0)
    problem = fb_system_problem();
  if (problem)
    unlink(temporary);
  free(temporary);
  return problem;
}

fb_problem fb_file_replace(const char *path, const fb_buffer *buffers, size_t count) {
  /* A rename would put a plain file in the place of a device, a pipe or a symbolic link. */
  struct stat status;
  if (stat(path, &status) == 0 && !S_ISREG(status.st_mode)) {
    int file = open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
    return file < 0 ? fb_system_problem() : write_and_close(file, buffers, count);
  }
  char *target = realpath(path, NULL);
  fb_problem problem = write_and_rename(target ? target : path, buffers, count);
  free(target);
  return problem;
}
