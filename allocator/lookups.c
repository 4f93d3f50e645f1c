/* The link step sends the executable's calls of dlsym and dlvsym here. A look-up in a library's
 * handle skips the executable, so a foreign-function interface would get glibc's free for our
 * blocks. */
#include "next_allocator.h"

#include <malloc.h>

void *real_dlvsym(void *handle, const char *name, const char *version) __asm__("__real_dlvsym");
void *wrapped_dlsym(void *handle, const char *name) __asm__("__wrap_dlsym");
void *wrapped_dlvsym(void *handle, const char *name, const char *version) __asm__("__wrap_dlvsym");

static void *ours_instead_of(void *function) {
  const allocator_functions ours = {{malloc, calloc, realloc, free, malloc_usable_size}};
  for (size_t i = 0; i < ALLOCATOR_FUNCTIONS; i++)
    if (function == next_allocator()->addresses[i])
      return ours.addresses[i];
  return function;
}

void *wrapped_dlsym(void *handle, const char *name) {
  return ours_instead_of(real_dlsym(handle, name));
}

void *wrapped_dlvsym(void *handle, const char *name, const char *version) {
  return ours_instead_of(real_dlvsym(handle, name, version));
}
