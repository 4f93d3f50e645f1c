#include "driver/cc_toolchain.h"

#include "loader/passes.h"
#include "support/messages.h"

#include <errno.h>
#include <libiberty/libiberty.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

char *absolute_path(const char *path) {
  if (path[0] == '/')
    return xstrdup(path);
  char *folder = getcwd(NULL, 0);
  if (!folder) {
    fail_on("the working folder");
    exit(EXIT_FAILURE);
  }
  return reconcat(folder, folder, "/", path, NULL);
}

static bool is_program(const char *path) {
  struct stat status;
  return access(path, X_OK) == 0 && stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

/* Searches as the shell would. Returns an absolute path, or NULL. */
static char *find_program(const char *name) {
  if (strchr(name, '/'))
    return is_program(name) ? absolute_path(name) : NULL;
  const char *search = getenv("PATH");
  char *folders = xstrdup(search ? search : "/usr/bin:/bin");
  char *found = NULL;
  for (char *rest = folders, *folder; !found && (folder = strsep(&rest, ":"));) {
    char *path = concat(*folder ? folder : ".", "/", name, NULL);
    found = is_program(path) ? absolute_path(path) : NULL;
    free(path);
  }
  free(folders);
  return found;
}

/* Prefers the newest clang-N that the plugin was built for. A plain `clang` is the last resort; if
 * its major version does not fit, the plugin says so. */
static char *find_clang(const pass_list *passes) {
  char text[128];
  for (size_t i = 0; i < passes->count; i++) {
    snprintf(text, sizeof text, "clang-%u", passes->majors[i]);
    char *found = find_program(text);
    if (found)
      return found;
  }
  char *found = find_program("clang");
  if (!found)
    fail("no Clang is in PATH; name one with --clang");
  return found;
}

char *find_prefix(void) {
  char *prefix = realpath("/proc/self/exe", NULL);
  if (!prefix)
    fail_on("/proc/self/exe");
  for (int level = 0; prefix && level < 2 && *prefix; level++)
    *strrchr(prefix, '/') = '\0';
  return prefix;
}

bool find_toolchain(const char *clang, toolchain *tools) {
  *tools = (toolchain){.prefix = find_prefix()};
  if (!tools->prefix)
    return false;
  tools->plugin = concat(tools->prefix, "/lib/instr.so", NULL);
  pass_list passes;
  if (!list_passes(tools->plugin, &passes))
    return fail_on(tools->plugin);
  tools->clang = clang ? find_program(clang) : find_clang(&passes);
  if (clang && !tools->clang) {
    errno = ENOENT;
    fail_on(clang);
  }
  return tools->clang != NULL;
}

void free_toolchain(toolchain *tools) {
  free(tools->prefix);
  free(tools->plugin);
  free(tools->clang);
}

/* Shell patterns for the targets whose runtime is in lib/ itself. */
#ifdef __aarch64__
static const char own_targets[] = "aarch64-* arm64-*";
#elif defined(__i386__)
static const char own_targets[] = "i?86-*";
#else
static const char own_targets[] = "x86_64-* amd64-*";
#endif

char *runtime_folder(const toolchain *tools, const compiler_arguments *line) {
  const char *target = line->target && !is_among(line->target, own_targets) ? line->target : "";
  if (line->is_32_bit || is_among(target, "i?86-*"))
    return concat(tools->prefix, "/lib32", NULL);
  if (!*target)
    return concat(tools->prefix, "/lib", NULL);
  char *processor =
      is_among(target, "arm64-*") ? xstrdup("aarch64") : xstrndup(target, strcspn(target, "-"));
  return reconcat(processor, tools->prefix, "/lib/", processor, "-linux-gnu", NULL);
}

bool check_runtime(const toolchain *tools, const compiler_arguments *line) {
  char *folder = runtime_folder(tools, line);
  char *library = concat(folder, "/libinstr.a", NULL);
  bool exists = !line->target || access(library, F_OK) == 0;
  if (!exists) {
    char *message =
        concat("there is no runtime for ", line->target, ": ", library, " is missing", NULL);
    fail(message);
    free(message);
  }
  free(library);
  free(folder);
  return exists;
}
