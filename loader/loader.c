/* instr.so. A plugin built for another LLVM major crashes the compiler as it loads, so this
 * library, which uses nothing of LLVM's, asks for the version and loads instr/pass-MAJOR.so, or
 * instr/opt-MAJOR.so in a host that is not Clang. */
#include "passes.h"

#include <dlfcn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef void version_function(unsigned *major, unsigned *minor, unsigned *patch);
typedef void any_function(void);

static void *pass_library;

/* Ends the compiler. A constructor cannot make dlopen fail, and carrying on would silently compile
 * without the plugin. */
__attribute__((format(printf, 1, 2))) static _Noreturn void refuse(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  fputs("instr: error: ", stderr);
  vfprintf(stderr, format, arguments);
  fputc('\n', stderr);
  va_end(arguments);
  _exit(EXIT_FAILURE);
}

/* Returns the path of the library that holds `address`, or "". */
static const char *library_of(const void *address) {
  Dl_info info;
  return address && dladdr(address, &info) && info.dli_fname ? info.dli_fname : "";
}

/* Returns the major version of the LLVM that loaded this library, or 0 if it is unknown. */
static unsigned host_major(void) {
  version_function *get_version = (version_function *)dlsym(RTLD_DEFAULT, "LLVMGetVersion");
  if (get_version) {
    unsigned major = 0;
    get_version(&major, NULL, NULL);
    return major;
  }
  /* Before LLVM 16 the version is only in the library's name, as in libLLVM-14.so.1. */
  const char *name = basename(library_of(dlsym(RTLD_DEFAULT, "LLVMContextCreate")));
  return (unsigned)strtoul(name + strcspn(name, "0123456789"), NULL, 10);
}

static _Noreturn void refuse_version(const char *self, const pass_list *passes, unsigned major) {
  if (!passes->count)
    refuse("%s is incomplete: there is no pass library in %s", self, passes->folder);
  char built[MAX_PASSES * 16] = "";
  for (size_t i = 0, used = 0; i < passes->count; i++)
    used += (size_t)sprintf(built + used, "%s%u", i ? " and " : "", passes->majors[i]);
  if (!major)
    refuse("%s was built for Clang %s, but this compiler does not tell its version, as those "
           "before Clang 16 may not; use clang-%u",
           self, built, passes->majors[0]);
  refuse("%s was built for Clang %s, but this is Clang %u; use clang-%u, or 'instr cc'", self,
         built, major, passes->majors[0]);
}

static bool host_is_clang(void) {
  return dlsym(RTLD_DEFAULT, "_ZN5clang15PluginASTAction6anchorEv") != NULL;
}

__attribute__((constructor)) static void load_pass_library(void) {
  const char *self = library_of((const void *)&pass_library);
  pass_list passes;
  if (!list_passes(self, &passes))
    refuse("cannot find the folder of '%s': %m", self);
  unsigned major = host_major();
  size_t at = 0;
  while (at < passes.count && passes.majors[at] != major)
    at++;
  if (at == passes.count)
    refuse_version(self, &passes, major);

  char path[sizeof passes.folder + 32];
  snprintf(path, sizeof path, "%s/%s%u.so", passes.folder, host_is_clang() ? PASS_PREFIX : "opt-",
           major);
  pass_library = dlopen(path, RTLD_LAZY);
  if (!pass_library)
    refuse("%s", dlerror());
}

/* The entry point returns a struct whose size depends on the LLVM version, so it cannot be wrapped.
 * As an ifunc it resolves, when the host looks it up, to the pass library's own. */
__attribute__((used)) static any_function *find_entry_point(void) {
  return (any_function *)dlsym(pass_library, "llvmGetPassPluginInfo");
}

__attribute__((visibility("default"), ifunc("find_entry_point"))) void llvmGetPassPluginInfo(void);
