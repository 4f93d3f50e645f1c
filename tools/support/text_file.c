#include "support/text_file.h"

#include "support/file.h"
#include "support/memory.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

char *read_text_file(const char *path, size_t *size, fb_error *error) {
  int file = -1;
  uint64_t length = 0;
  char *text = NULL;
  fb_problem problem = fb_file_open(path, &file);
  if (!problem)
    problem = fb_file_size(file, &length);
  if (!problem) {
    *size = (size_t)length;
    text = allocate(*size + 1, 1);
    problem = fb_file_read(file, 0, text, *size);
  }
  if (file >= 0)
    close(file);
  if (!problem)
    return text;
  free(text);
  fb_report(error, path, problem);
  return NULL;
}

bool file_starts_with(const char *path, const char *magic) {
  char *start = allocate(strlen(magic) + 1, 1);
  int file = -1;
  bool matches = !fb_file_open(path, &file) && !fb_file_read(file, 0, start, strlen(magic)) &&
                 strcmp(start, magic) == 0;
  if (file >= 0)
    close(file);
  free(start);
  return matches;
}
