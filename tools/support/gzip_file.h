/* Text files that may be compressed with gzip, in which case their names end in GZIP_SUFFIX. */
#ifndef INSTR_SUPPORT_GZIP_FILE_H
#define INSTR_SUPPORT_GZIP_FILE_H

#include <instr/feedback.h>

#define GZIP_SUFFIX ".gz"

/* Replaces a file by a compressed one. On failure, prints why, keeps the file and returns false. */
bool gzip_file(const char *path);

/* Like read_text_file, but inflates a file whose name says that it is compressed. */
char *read_gzip_or_text_file(const char *path, size_t *size, fb_error *error);

#endif
