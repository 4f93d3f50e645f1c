#include "driver/pgo_work.h"

#include "abi/counters_abi.h"
#include "driver/cc_toolchain.h"
#include "support/command.h"
#include "support/file.h"
#include "support/folder.h"
#include "support/memory.h"
#include "support/messages.h"
#include "support/process.h"
#include "support/tuning_files.h"

#include <errno.h>
#include <fcntl.h>
#include <libiberty/libiberty.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The first name is the one in $CC or $CXX. The others serve makefiles that name their compiler. */
static const char *const c_names[] = {"instr-cc", "cc", "gcc", "clang", NULL};
static const char *const cxx_names[] = {"instr-c++", "c++", "g++", "clang++", NULL};

static bool make_folder(const char *path) {
  return mkdir(path, FB_FOLDER_MODE) == 0 || errno == EEXIST || fail_on(path);
}

static bool remove_file(const char *path) {
  return unlink(path) == 0 || errno == ENOENT || fail_on(path);
}

/* Returns a descriptor or -1. Replacing the file, rather than emptying it, resets its mode. */
static int create_file(const char *path, mode_t mode) {
  unlink(path);
  return open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
}

static void set_variable(const char *name, const char *value) {
  if (setenv(name, value, 1) != 0)
    checked(NULL);
}

/* Build systems split CC into words and paste it into commands. If the script's path has characters
 * that would not survive that, the variable gets only its name, to be found through PATH. */
static void name_compiler(const char *variable, const char *bin, const char *name) {
  char *path = concat(bin, "/", name, NULL);
  set_variable(variable, strpbrk(path, " \t\n\"'\\$`&|;<>()[]{}*?#%=,") ? name : path);
  free(path);
}

static void set_environment(const work_folder *work) {
  const char *search = getenv("PATH");
  char *path = concat(work->bin, ":", search ? search : "/usr/bin:/bin", NULL);
  set_variable("PATH", path);
  free(path);
  name_compiler("CC", work->bin, c_names[0]);
  name_compiler("CXX", work->bin, cxx_names[0]);
  set_variable("INSTR_FEEDBACK", work->training);
  /* An object from the cache would bypass the scripts, and so the log. */
  set_variable("CCACHE_DISABLE", "1");
}

static void write_quoted(FILE *script, const char *text) {
  fputc('\'', script);
  for (; *text; text++)
    if (*text == '\'')
      fputs("'\\''", script);
    else
      fputc(*text, script);
  fputc('\'', script);
}

static bool write_script(const work_folder *work, const char *name, const char *const *words) {
  char *path = concat(work->bin, "/", name, NULL);
  int file = create_file(path, FB_SCRIPT_MODE);
  bool written = file >= 0;
  if (written) {
    FILE *script = checked(fdopen(file, "w"));
    /* The script takes its own folder out of PATH, since Clang may itself look for `gcc`, or be a
     * wrapper that looks for `clang`. */
    fputs("#!/bin/sh\nPATH=${PATH#", script);
    write_quoted(script, work->bin);
    fputs(":}\nexec ", script);
    for (; *words; words++) {
      write_quoted(script, *words);
      fputc(' ', script);
    }
    fputs("\"$@\"\n", script);
    written = fclose(script) == 0;
  }
  written = written || fail_on(path);
  free(path);
  return written;
}

/* Asks Clang for the path of a tool of its own release. Returns NULL if that is not installed. */
static char *find_llvm_tool(const char *clang, const char *name) {
  char *option = concat("-print-prog-name=", name, NULL);
  struct pex_obj *pipeline = pex_init(PEX_USE_PIPES, "instr", NULL);
  int error = 0;
  bool started =
      !pex_run(pipeline, 0, clang, (char *[]){(char *)clang, option, NULL}, NULL, NULL, &error);
  FILE *output = started ? pex_read_output(pipeline, false) : NULL;
  char path[PATH_MAX] = "";
  if (output && fgets(path, sizeof path, output))
    path[strcspn(path, "\n")] = '\0';
  pex_free(pipeline);
  free(option);
  return *path == '/' && access(path, X_OK) == 0 ? xstrdup(path) : NULL;
}

/* With -flto, objects are bitcode, which only LLVM's tools are sure to read. Each row has a tool
 * and its other names. CMake takes "instr-" in the compiler's name for a cross-compiler's prefix,
 * and looks for tools with that prefix beside it. Makefiles use the plain names, or GCC's. */
static bool write_llvm_tools(const work_folder *work) {
  static const char *const tools[][5] = {
      {"llvm-ar", "instr-llvm-ar", "ar", "gcc-ar"},
      {"llvm-ranlib", "instr-llvm-ranlib", "ranlib", "gcc-ranlib"},
      {"llvm-nm", "instr-llvm-nm", "nm", "gcc-nm"},
      {"clang-scan-deps", "instr-clang-scan-deps"}};
  bool written = true;
  for (size_t i = 0; i < sizeof tools / sizeof *tools && written; i++) {
    for (const char *const *name = tools[i]; *name && written; name++) {
      char *script = concat(work->bin, "/", *name, NULL);
      written = remove_file(script);
      free(script);
    }
    char *path = find_llvm_tool(work->tools.clang, tools[i][0]);
    for (const char *const *name = tools[i]; path && *name && written; name++)
      written = write_script(work, *name, (const char *[]){path, NULL});
    free(path);
  }
  return written;
}

bool open_work_folder(const char *folder, const char *clang, work_folder *work) {
  char *root = absolute_path(folder);
  *work = (work_folder){.bin = concat(root, "/bin", NULL),
                        .log = concat(root, "/outputs", NULL),
                        .training = concat(root, "/training", NULL),
                        .tuning_log = concat(root, "/tuning.log", NULL),
                        .feedback = concat(root, "/feedback" INSTR_FILE_SUFFIX, NULL)};
  work->tuning = tuning_file_for(work->feedback);
  bool fits = !strchr(root, ':');
  if (!fits)
    fail("the work folder cannot go in PATH, as its path has a colon; choose another with --work");
  bool ready = fits && find_toolchain(clang, &work->tools) && make_folder(root) &&
               make_folder(work->bin) && make_folder(work->training) && write_llvm_tools(work);
  free(root);
  if (ready)
    set_environment(work);
  return ready;
}

void free_work_folder(work_folder *work) {
  free_toolchain(&work->tools);
  free(work->bin);
  free(work->log);
  free(work->training);
  free(work->feedback);
  free(work->tuning);
  free(work->tuning_log);
}

static bool write_scripts(const work_folder *work, const char *subcommand, const char *const *names,
                          const char *option, const char *value) {
  word_list words = {0};
  add_joined(&words, work->tools.prefix, "/bin/instr");
  ADD_WORDS(&words, subcommand, "--clang", work->tools.clang, "--log", work->log, option, value);
  if (work->link.no_lto)
    add_word(&words, "--no-lto");
  if (work->link.no_huge_pages)
    add_word(&words, "--no-huge-pages");
  if (work->link.allocator)
    ADD_WORDS(&words, "--allocator", work->link.allocator);
  if (work->remarks_flag)
    add_word(&words, work->remarks_flag);
  if (work->choices)
    ADD_WORDS(&words, "--choices", work->choices);
  bool written = true;
  for (; written && *names; names++)
    written = write_script(work, *names, (const char *const *)words.words);
  freeargv(words.words);
  return written;
}

bool write_compilers(const work_folder *work, const char *option, const char *value) {
  return write_scripts(work, "cc", c_names, option, value) &&
         write_scripts(work, "c++", cxx_names, option, value);
}

bool restart_log(const work_folder *work, struct timespec *now) {
  int file = create_file(work->log, FB_FILE_MODE);
  struct stat status = {0};
  bool created = (file >= 0 && fstat(file, &status) == 0) || fail_on(work->log);
  if (file >= 0)
    close(file);
  *now = status.st_mtim;
  return created;
}

bool clear_training(const work_folder *work) {
  fb_listing listing;
  fb_error error;
  if (fb_report(&error, work->training,
                fb_list_folder(work->training, INSTR_FILE_SUFFIX, &listing)))
    return !fail(error.message);
  bool removed = true;
  for (size_t i = 0; i < listing.count && removed; i++)
    removed = remove_file(listing.paths[i]);
  fb_listing_free(&listing);
  return removed;
}

size_t count_training_files(const work_folder *work) {
  return count_files(work->training, INSTR_FILE_SUFFIX);
}

bool merge_training(const work_folder *work) {
  fb_profile *profile = open_profile((char *[]){work->training}, 1, true);
  if (!profile)
    return false;
  fb_error error;
  bool written = fb_profile_write(profile, work->feedback, &error) == FB_OK;
  if (!written)
    fail(error.message);
  fb_profile_close(profile);
  return written;
}
