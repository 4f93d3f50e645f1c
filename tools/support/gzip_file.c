#include "support/gzip_file.h"

#include "support/file.h"
#include "support/folder.h"
#include "support/memory.h"
#include "support/messages.h"
#include "support/text.h"
#include "support/text_file.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>
#include <zlib.h>

bool gzip_file(const char *path) {
  size_t size = 0;
  fb_error error;
  char *text = read_text_file(path, &size, &error);
  if (!text)
    return fail(error.message);
  char *target = formatted("%s" GZIP_SUFFIX, path);
  int file = open(target, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, FB_FILE_MODE);
  gzFile out = file < 0 ? NULL : checked(gzdopen(file, "wb3"));
  bool is_written = out && gzfwrite(text, 1, size, out) == size;
  is_written = (out && gzclose(out) == Z_OK && is_written) || fail_on(target);
  unlink(is_written ? path : target);
  free(target);
  free(text);
  return is_written;
}

char *read_gzip_or_text_file(const char *path, size_t *size, fb_error *error) {
  if (!fb_has_suffix(path, GZIP_SUFFIX))
    return read_text_file(path, size, error);
  int file = -1;
  fb_problem problem = fb_file_open(path, &file);
  if (problem) {
    fb_report(error, path, problem);
    return NULL;
  }
  gzFile in = checked(gzdopen(file, "rb"));
  char *text = NULL;
  FILE *out = checked(open_memstream(&text, size));
  char piece[1 << 16];
  int count;
  while ((count = gzread(in, piece, sizeof piece)) > 0)
    fwrite(piece, 1, (size_t)count, out);
  checked(fclose(out) == 0 ? text : NULL);
  if (gzclose(in) == Z_OK && count == 0)
    return text;
  free(text);
  fb_report(error, path, "it cannot be inflated");
  return NULL;
}
