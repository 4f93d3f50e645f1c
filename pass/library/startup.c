/* Decides, when an image is loaded, whether its fast paths may stand in for the functions that it
 * calls. They may not if the program, or a library that it has loaded, defines one of them. */
#include "fast_path.h"

bool enabled;
uintptr_t thread_local_offsets[THREAD_LOCALS];

/* Elf64_Phdr, and the start of struct dl_phdr_info. */
typedef struct {
  uint32_t type, flags;
  uint64_t offset, address, physical_address, file_size, memory_size, alignment;
} segment;

typedef struct {
  uintptr_t base;
  const char *path;
  const segment *segments;
  uint16_t segment_count;
} image;

enum { LOADED_SEGMENT = 1 };

__attribute__((weak)) int dl_iterate_phdr(int (*visit)(const image *, size_t, void *), void *data);
char *errno_location(void) __asm__("__errno_location");
char *classes_location(void) __asm__("__ctype_b_loc");
char *to_lower_location(void) __asm__("__ctype_tolower_loc");
char *to_upper_location(void) __asm__("__ctype_toupper_loc");

/* This calls nothing, since the program's own strcmp may not work before its constructors ran. */
static bool has_name(const image *image, const char *name) {
  const char *file = image->path;
  for (const char *at = file; *at; at++)
    if (*at == '/')
      file = at + 1;
  while (*name && *file == *name) {
    file++;
    name++;
  }
  return *file == *name;
}

static int is_in_system_library(const image *image, size_t size, void *address) {
  (void)size;
  for (const segment *each = image->segments; each < image->segments + image->segment_count; each++)
    if (each->type == LOADED_SEGMENT &&
        (uintptr_t)address - image->base - each->address < each->memory_size)
      return has_name(image, "libc.so.6") || has_name(image, "libm.so.6") ||
             has_name(image, "libstdc++.so.6") || has_name(image, "libc++abi.so.1");
  return false;
}

/* `functions` are all that the image's fast paths replace or call. */
void start(void *const *functions, size_t count) {
  if (!&single_threaded || !&dl_iterate_phdr)
    return;
  for (size_t i = 0; i < count; i++)
    if (!dl_iterate_phdr(is_in_system_library, functions[i]))
      return;
  const char *thread = thread_local_address(ERRNO);
  thread_local_offsets[ERRNO] = errno_location() - thread;
  thread_local_offsets[CLASSES] = classes_location() - thread;
  thread_local_offsets[TO_LOWER] = to_lower_location() - thread;
  thread_local_offsets[TO_UPPER] = to_upper_location() - thread;
  enabled = true;
}
