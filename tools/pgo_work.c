#include "pgo_work.h"

#include "applied_scan.h"
#include "cc_log.h"
#include "command.h"
#include "layout.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <libiberty/libiberty.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The usual names are there for makefiles that ignore CC. */
static const char *const c_names[] = {"instr-cc", "cc", "gcc", "clang", NULL};
static const char *const cxx_names[] = {"instr-c++", "c++", "g++", "clang++", NULL};

static bool make_folder(const char *path) {
  return mkdir(path, 0777) == 0 || errno == EEXIST || fail_on(path);
}

static void set_variable(const char *name, const char *value) {
  if (setenv(name, value, 1) != 0)
    checked(NULL);
}

/* Build systems split CC into words and paste it into commands. If the path would not survive
 * that, the script is found through PATH. */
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

bool open_work_folder(const char *folder, const char *clang, work_folder *work) {
  char *root = absolute_path(folder);
  *work = (work_folder){.bin = concat(root, "/bin", NULL),
                        .log = concat(root, "/outputs", NULL),
                        .training = concat(root, "/training", NULL),
                        .feedback = concat(root, "/feedback" INSTR_FILE_SUFFIX, NULL)};
  bool fits = !strchr(root, ':');
  if (!fits)
    fail("the work folder cannot go in PATH, as its path has a colon; choose another with --work");
  bool ready = fits && find_toolchain(clang, &work->tools) && make_folder(root) &&
               make_folder(work->bin) && make_folder(work->training);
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
  int file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0777);
  bool written = file >= 0;
  if (written) {
    FILE *script = checked(fdopen(file, "w"));
    /* Clang may itself look for `gcc`, or be a wrapper that looks for `clang`. */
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

bool write_compilers(const work_folder *work, const char *option, const char *value) {
  char *instr = concat(work->tools.prefix, "/bin/instr", NULL);
  const char *words[] = {instr,  "cc",  "--clang", work->tools.clang, "--log", work->log,
                         option, value, NULL};
  bool written = true;
  for (const char *const *name = c_names; written && *name; name++)
    written = write_script(work, *name, words);
  words[1] = "c++";
  for (const char *const *name = cxx_names; written && *name; name++)
    written = write_script(work, *name, words);
  free(instr);
  return written;
}

static bool remove_file(const char *path) {
  return unlink(path) == 0 || errno == ENOENT || fail_on(path);
}

/* For DIR/x.o or DIR/.libs/x.o, libtool gives make only DIR/x.lo to go by. */
static bool remove_libtool_object(const char *object) {
  if (fnmatch("*.o", object, 0) != 0)
    return true;
  const char *name = lbasename(object);
  char *folder = xstrndup(object, (size_t)(name - object));
  if (fnmatch("*/.libs/", folder, 0) == 0)
    folder[strlen(folder) - strlen(".libs/")] = '\0';
  char *stem = xstrndup(name, strlen(name) - strlen(".o"));
  char *path = concat(folder, stem, ".lo", NULL);
  char start[PATH_MAX + 64] = "";
  FILE *file = fopen(path, "re");
  bool is_libtool = file && fgets(start, sizeof start, file) && strstr(start, "libtool object");
  if (file)
    fclose(file);
  bool removed = !is_libtool || remove_file(path);
  free(path);
  free(stem);
  free(folder);
  return removed;
}

/* The log may be old, and the name may since have gone to something that no compiler made. */
static bool remove_output(const char *path) {
  return !is_compiled_file(path) || (remove_file(path) && remove_libtool_object(path));
}

bool remove_outputs(const work_folder *work) {
  build_log log;
  bool removed = read_log(work->log, &log);
  for (size_t i = 0; removed && i < log.count; i++)
    removed = remove_output(log.paths[i]);
  free_log(&log);
  return removed && remove_file(work->log);
}

static int is_feedback(const struct dirent *member) {
  return fnmatch("*" INSTR_FILE_SUFFIX, member->d_name, 0) == 0;
}

/* Returns the number of feedback files that there were, or -1. */
static int sweep_training(const work_folder *work, bool remove) {
  struct dirent **members = NULL;
  int count = scandir(work->training, &members, is_feedback, NULL);
  bool good = count >= 0 || fail_on(work->training);
  for (int i = 0; i < count; i++) {
    char *path = concat(work->training, "/", members[i]->d_name, NULL);
    good = good && (!remove || remove_file(path));
    free(path);
    free(members[i]);
  }
  free((void *)members);
  return good ? count : -1;
}

bool clear_training(const work_folder *work) {
  return sweep_training(work, true) >= 0;
}

bool merge_training(const work_folder *work) {
  int count = sweep_training(work, false);
  if (count == 0)
    fail("training left no feedback; --train must run a program that --build made");
  fb_profile *profile = count > 0 ? open_profile((char *[]){work->training}, 1, true) : NULL;
  if (!profile)
    return false;
  fb_error error;
  bool written = fb_profile_write(profile, work->feedback, &error) == FB_OK;
  if (!written)
    fail(error.message);
  fb_profile_close(profile);
  return written;
}
