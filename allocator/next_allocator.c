#include "next_allocator.h"

#include <dlfcn.h>

static allocator_functions next;

/* Since glibc 2.34, a dlsym that succeeds allocates nothing. */
static void find_next(void) {
  *(void **)&next.malloc = dlsym(RTLD_NEXT, "malloc");
  *(void **)&next.calloc = dlsym(RTLD_NEXT, "calloc");
  *(void **)&next.realloc = dlsym(RTLD_NEXT, "realloc");
  *(void **)&next.free = dlsym(RTLD_NEXT, "free");
  *(void **)&next.usable_size = dlsym(RTLD_NEXT, "malloc_usable_size");
}

/* The first call comes before there is a second thread, since starting one allocates. */
const allocator_functions *next_allocator(void) {
  if (!next.usable_size)
    find_next();
  return &next;
}

static void *image_of(const void *address) {
  Dl_info found;
  return address && dladdr(address, &found) ? found.dli_fbase : NULL;
}

bool is_in_front_of_glibc(void) {
  const allocator_functions *behind = next_allocator();
  return dlsym(RTLD_DEFAULT, "free") != *(void *const *)&behind->free &&
         dlsym(RTLD_DEFAULT, "realloc") != *(void *const *)&behind->realloc &&
         image_of(*(void *const *)&behind->malloc) ==
             image_of(dlsym(RTLD_NEXT, "gnu_get_libc_version"));
}
