/* instr-link.so, which brings instr into a link. GNU ld and gold load it as a linker plugin, and
 * lld through LLVM's -load option. Either way it only loads instr.so, whose passes hook themselves
 * into LLVM's code generator. */
#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <string.h>

static int find_llvm(struct dl_phdr_info *library, size_t size, void *found) {
  (void)size;
  *(const char **)found = library->dlpi_name;
  return strncmp(basename(library->dlpi_name), "libLLVM", strlen("libLLVM")) == 0;
}

__attribute__((constructor)) static void load_instr(void) {
  /* GNU ld and gold keep the symbols of LLVMgold's libraries from other plugins. */
  const char *llvm = NULL;
  if (dl_iterate_phdr(find_llvm, (void *)&llvm))
    dlopen(llvm, RTLD_LAZY | RTLD_NOLOAD | RTLD_GLOBAL);
  /* In a link without LTO, they have not loaded LLVM at all. */
  Dl_info self;
  if (!dlsym(RTLD_DEFAULT, "LLVMContextCreate") || !dladdr((void *)load_instr, &self))
    return;
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%.*sinstr.so", (int)(basename(self.dli_fname) - self.dli_fname),
           self.dli_fname);
  if (!dlopen(path, RTLD_LAZY))
    fprintf(stderr, "instr: error: %s\n", dlerror());
}

/* The entry point of a linker plugin. This one claims no file. */
__attribute__((visibility("default"))) int onload(void *interface) {
  (void)interface;
  return 0;
}
