/* Names from the ELF files of loaded objects. Nothing here takes the loader's lock, so it is safe
 * in a signal handler and while another thread is in dlopen. */
#ifndef INSTR_RUNTIME_OS_SYMBOLS_H
#define INSTR_RUNTIME_OS_SYMBOLS_H

#include "os/strings.h"

struct loaded_object {
  const struct link_map *map; /* The loader's record of it. */
  const char *path;           /* Empty for the executable. */
  const void *dynamic;        /* Its dynamic section, or NULL. */
  uintptr_t load_bias;
  uintptr_t begin;
  uintptr_t end;
};

/* Finds the object that holds an address. If none does, the result is an empty range. */
bool object_find(const void *address, struct loaded_object *object);

static inline bool object_holds(const struct loaded_object *object, const void *address) {
  return (uintptr_t)address >= object->begin && (uintptr_t)address < object->end;
}

/* The object's file name without its folder, which may be put in `buffer`. */
const char *object_name(const struct loaded_object *object, char *buffer, size_t size);

/* Writes a function's label to an empty text, whose own NUL ends it. Without a symbol, the name is
 * "object+0xoffset". */
void object_label(const struct loaded_object *object, const void *function, struct text *label);

/* Returns the first exported function of that name in `first` or an object loaded after it, or 0.
 * Unlike dlsym, it takes no lock and leaves dlerror alone. None of the objects that it passes may
 * be closed meanwhile. */
uintptr_t objects_find_function(const struct link_map *first, const char *name);

#endif
