/* dynamic_cast, from a cache of the library's answers. How far a cast moves a pointer depends only
 * on the object's vtable and the two types. An entry is written once, so readers need no lock. */
#include "fast_path.h"

enum { INDEX_BITS = 10, CAST_FAILS = 1 };

typedef struct {
  ptrdiff_t to_whole; /* From a base to the object that it is part of. */
  const void *whole_type;
} vtable_prefix;

typedef struct {
  const vtable_prefix *vtable; /* Written last. */
  const void *from, *to;
  ptrdiff_t distance; /* Or CAST_FAILS, which no aligned distance is. */
} cast;

static cast cache[1 << INDEX_BITS];

/* The linker puts this image's vtables and types between its start and the cache. */
extern const char image_start[] __asm__("__ehdr_start") __attribute__((weak, visibility("hidden")));
char *library_cast(char *object, const void *from, const void *to,
                   ptrdiff_t hint) __asm__("__dynamic_cast");

/* Another image could be unloaded, and its addresses used again. */
INLINE bool is_in_this_image(const void *address) {
  return image_start && (uintptr_t)address >= (uintptr_t)image_start &&
         (uintptr_t)address < (uintptr_t)cache;
}

INLINE const vtable_prefix *vtable_of(const char *object) {
  return *(const vtable_prefix *const *)object - 1;
}

static OUT_OF_LINE char *cast_and_keep(char *object, const void *from, const void *to,
                                       ptrdiff_t hint, cast *entry) {
  char *result = library_cast(object, from, to, hint);
  const void *unclaimed = NULL;
  if (is_in_this_image(vtable_of(object)) && is_in_this_image(from) && is_in_this_image(to) &&
      (!result || result - object != CAST_FAILS) &&
      __atomic_compare_exchange_n(&entry->from, &unclaimed, from, false, __ATOMIC_RELAXED,
                                  __ATOMIC_RELAXED)) {
    entry->to = to;
    entry->distance = result ? result - object : CAST_FAILS;
    __atomic_store_n(&entry->vtable, vtable_of(object), __ATOMIC_RELEASE);
  }
  return result;
}

char *fast_dynamic_cast(char *object, const void *from, const void *to, ptrdiff_t hint) {
  const vtable_prefix *vtable = vtable_of(object);
  /* The parts of an object that is being built or destroyed may disagree on its type. */
  require(vtable_of(object + vtable->to_whole)->whole_type == vtable->whole_type);
  const uint64_t key = (uintptr_t)vtable + ((uintptr_t)to << 16) + ((uintptr_t)from << 32);
  cast *entry = &cache[key * 0x9e3779b97f4a7c15 >> (64 - INDEX_BITS)];
  const vtable_prefix *kept = __atomic_load_n(&entry->vtable, __ATOMIC_ACQUIRE);
  if (__builtin_expect(!kept, false))
    return cast_and_keep(object, from, to, hint, entry);
  require(kept == vtable && entry->from == from && entry->to == to);
  return entry->distance == CAST_FAILS ? NULL : object + entry->distance;
}
