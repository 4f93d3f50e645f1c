/* Reads a whole file. */
#ifndef INSTR_SUPPORT_TEXT_FILE_H
#define INSTR_SUPPORT_TEXT_FILE_H

#include <instr/feedback.h>

/* Returns the file's `size` bytes and a NUL, which the caller frees, or NULL with `error` set. */
char *read_text_file(const char *path, size_t *size, fb_error *error);

#endif
