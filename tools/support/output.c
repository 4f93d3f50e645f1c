#include "support/output.h"

#include "support/file.h"
#include "support/memory.h"
#include "support/messages.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static bool is_same_file(const struct stat *left, const struct stat *right) {
  return left->st_dev == right->st_dev && left->st_ino == right->st_ino;
}

static bool is_among(const struct stat *target, const char *const *paths, size_t count) {
  struct stat listed;
  for (size_t i = 0; i < count; i++)
    if (stat(paths[i], &listed) == 0 && is_same_file(&listed, target))
      return true;
  return false;
}

/* Returns "feedback" or "source" if `target` is such a file of the profile, and otherwise NULL. */
static const char *kind_of_input(const struct stat *target, const fb_profile *profile) {
  size_t count = 0;
  const char *const *paths = fb_profile_inputs(profile, &count);
  if (is_among(target, paths, count))
    return "feedback";
  paths = fb_profile_sources(profile, &count);
  return S_ISREG(target->st_mode) && is_among(target, paths, count) ? "source" : NULL;
}

static int fail_for(const char *path, fb_problem problem) {
  fb_error error;
  fb_report(&error, path, problem);
  return fail(error.message);
}

static int refuse_input(const char *path, const char *kind) {
  fb_error error;
  snprintf(error.message, sizeof error.message, "%.4096s: the output would replace this %s file",
           path, kind);
  return fail(error.message);
}

int write_output(const char *path, fb_profile *profile, output_writer *writer,
                 const void *context) {
  bool to_stdout = strcmp(path, "-") == 0;
  struct stat target;
  struct stat standard;
  if (!to_stdout && stat(path, &target) == 0) {
    const char *kind = kind_of_input(&target, profile);
    if (kind)
      return refuse_input(path, kind);
    to_stdout = !S_ISREG(target.st_mode) && fstat(fileno(stdout), &standard) == 0 &&
                is_same_file(&target, &standard);
  }

  char *bytes = NULL;
  size_t size = 0;
  FILE *out = checked(open_memstream(&bytes, &size));
  int status = writer(out, profile, context) ? EXIT_SUCCESS : EXIT_FAILURE;
  bool is_whole = !ferror(out);
  checked(fclose(out) == 0 && is_whole ? bytes : NULL);
  if (status == EXIT_SUCCESS && to_stdout) {
    fwrite(bytes, 1, size, stdout); /* main() reports a failure. */
  } else if (status == EXIT_SUCCESS) {
    fb_buffer buffer = {.bytes = (void *)bytes, .size = size};
    fb_problem problem = fb_file_replace(path, &buffer, 1);
    if (problem)
      status = fail_for(path, problem);
  }
  free(bytes);
  return status;
}
