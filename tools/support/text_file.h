/* Reads a whole file or its start, and compares files' times. */
#ifndef INSTR_SUPPORT_TEXT_FILE_H
#define INSTR_SUPPORT_TEXT_FILE_H

#include <instr/feedback.h>
#include <time.h>

/* Returns the file's `size` bytes and a NUL, which the caller frees, or NULL with `error` set. */
char *read_text_file(const char *path, size_t *size, fb_error *error);

/* Returns false if the file cannot be read. */
bool file_starts_with(const char *path, const char *magic);

static inline bool is_later(struct timespec left, struct timespec right) {
  return left.tv_sec != right.tv_sec ? left.tv_sec > right.tv_sec : left.tv_nsec > right.tv_nsec;
}

#endif
