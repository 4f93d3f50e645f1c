/* Keeps ccache from serving an object that was built from other feedback.
 *
 * ccache identifies a compilation by the output of `clang -E`, and later skips even that if the
 * files named in its line markers are unchanged. So two markers are added at the end of the output:
 *
 *     # 1 "<instr feedback 5be0cd19137e2179>"
 *     # 1 "app.instr"
 *
 * The first holds a hash of the feedback. ccache can watch a merged file, but not a folder for new
 * files, nor a file written through a mapping, whose time lags. For those the second marker names
 * /dev/null: after any input that is not a regular file, ccache always runs the preprocessor.
 *
 * Under -E Clang gives a plugin neither its arguments nor the output, which is why this works from
 * the command line, as the process ends. */
#include "abi/counters_abi.h"
#include "support/checksum.h"
#include "support/file.h"
#include "support/folder.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static char **arguments;

/* glibc passes the program's arguments to every constructor. */
__attribute__((constructor)) static void keep_arguments(int argc, char **argv) {
  arguments = argc > 0 ? argv : NULL;
}

static char **find_argument(const char *word) {
  for (char **at = arguments + 1; *at; at++)
    if (strcmp(*at, word) == 0)
      return at;
  return NULL;
}

/* Returns the path if the argument at `at` is use=, as the driver or `clang -cc1` spells it, or the
 * one by which `instr cc` names a tuning file. */
static const char *used_path(char **at) {
  static const char driver[] = "-fplugin-arg-instr-use=";
  static const char tuning[] = "-fdepfile-entry=";
  if (strncmp(*at, tuning, strlen(tuning)) == 0)
    return *at + strlen(tuning);
  if (strncmp(*at, driver, strlen(driver)) == 0)
    return *at + strlen(driver);
  if (strcmp(*at++, "-plugin-arg-instr") != 0)
    return NULL;
  if (*at && strcmp(*at, "-Xclang") == 0)
    at++;
  return *at && strncmp(*at, "use=", strlen("use=")) == 0 ? *at + strlen("use=") : NULL;
}

static uint64_t mix(uint64_t left, uint64_t right) {
  uint64_t both[] = {left, right};
  return fb_hash(both, sizeof both);
}

/* Returns 0 for a file that cannot be read. The real compilation will report that. */
static uint64_t hash_file(const char *path) {
  int file = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  if (file < 0)
    return 0;
  uint64_t hash = 0;
  struct stat status;
  if (fstat(file, &status) == 0 && S_ISREG(status.st_mode)) {
    void *bytes = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_SHARED, file, 0);
    if (bytes != MAP_FAILED) {
      hash = fb_hash(bytes, (size_t)status.st_size);
      munmap(bytes, (size_t)status.st_size);
    }
  }
  close(file);
  return hash;
}

/* Hashes a file, or the files in a folder that the reader would open. Their names matter too, since
 * cached -MD output lists them. */
static uint64_t hash_path(const char *path) {
  fb_listing listing;
  if (fb_list_folder(path, "", &listing))
    return 0;
  uint64_t sum = 0;
  for (size_t i = 0; i < listing.count; i++) {
    const char *name = basename(listing.paths[i]);
    sum += mix(fb_hash(name, strlen(name)), hash_file(listing.paths[i]));
  }
  fb_listing_free(&listing);
  return sum;
}

static bool can_be_watched(const char *path) {
  int file = -1;
  /* ccache does not undo the escapes that these characters would need. */
  if (strpbrk(path, "\"\\\r\n") || fb_file_open(path, &file))
    return false;
  fb_file_prefix prefix = {0};
  bool is_tally = !fb_file_read_prefix(file, &prefix) && prefix.form == INSTR_FORM_TALLY;
  close(file);
  return !is_tally;
}

/* Output without line markers, as from -P or -dM, may not be C, so nothing is added to it. A pipe
 * cannot be checked, but ccache never reads the output from one. */
static bool has_line_markers(const char *path) {
  int file = -1;
  if (fb_file_open(path, &file))
    return false;
  char start[sizeof "# 1 \""] = "";
  bool found = read(file, start, sizeof start - 1) > 0 && strcmp(start, "# 1 \"") == 0;
  close(file);
  return found;
}

static int open_output(void) {
  char **option = find_argument("-o");
  if (option && option[1] && strcmp(option[1], "-") != 0)
    return has_line_markers(option[1]) ? open(option[1], O_WRONLY | O_APPEND | O_CLOEXEC) : -1;
  return has_line_markers("/proc/self/fd/1") ? dup(STDOUT_FILENO) : -1;
}

__attribute__((destructor)) static void mark_preprocessed_output(void) {
  int output = arguments && find_argument("-E") ? open_output() : -1;
  if (output < 0)
    return;
  for (char **at = arguments + 1; *at; at++) {
    const char *path = used_path(at);
    if (path && dprintf(output, "# 1 \"<instr feedback %016" PRIx64 ">\"\n# 1 \"%s\"\n",
                        hash_path(path), can_be_watched(path) ? path : "/dev/null") < 0) {
      perror("instr: error: cannot write the preprocessed output");
      _exit(EXIT_FAILURE);
    }
  }
  close(output);
}
