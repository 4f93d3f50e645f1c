#include "next_allocator.h"

#include <dlfcn.h>

static const char *const names[ALLOCATOR_FUNCTIONS] = {"malloc", "calloc", "realloc", "free",
                                                       "malloc_usable_size"};
allocator_functions next_functions;

/* The first call comes before there is a second thread, since starting one allocates. Since glibc
 * 2.34, a dlsym that succeeds allocates nothing. */
void look_up_next_functions(void) {
  for (size_t i = 0; i < ALLOCATOR_FUNCTIONS; i++)
    next_functions.addresses[i] = real_dlsym(RTLD_NEXT, names[i]);
}

static void *image_of(const void *address) {
  Dl_info found;
  return address && dladdr(address, &found) ? found.dli_fbase : NULL;
}

bool is_in_front_of_glibc(void) {
  const allocator_functions *behind = next_allocator();
  for (size_t i = 0; i < ALLOCATOR_FUNCTIONS; i++)
    if (real_dlsym(RTLD_DEFAULT, names[i]) == behind->addresses[i])
      return false;
  return image_of(behind->addresses[0]) == image_of(real_dlsym(RTLD_NEXT, "gnu_get_libc_version"));
}
