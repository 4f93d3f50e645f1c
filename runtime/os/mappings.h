/* The address ranges at which the runtime has mapped files. The SIGBUS handler looks here to tell
 * the runtime's faults from the program's, so no function takes a lock. */
#ifndef INSTR_RUNTIME_OS_MAPPINGS_H
#define INSTR_RUNTIME_OS_MAPPINGS_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* By default, Linux allows a process fewer mappings than this. */
enum { MAX_MAPPINGS = 1 << 16 };

struct mapping {
  _Atomic uintptr_t begin; /* 0 if the entry is free. */
  _Atomic size_t size;
  atomic_bool replaced;       /* The file failed, and private memory has taken its place. */
  atomic_bool grows_in_place; /* It is larger than the file. */
  /* Set for a mapping whose users cannot do with zeros. It fills in the memory that replaces it. */
  void (*_Atomic prepare_replacement)(void *zeros);
};

struct mappings {
  atomic_uint count; /* No entry beyond these has ever been used. */
  struct mapping entries[MAX_MAPPINGS];
};

void mappings_add(struct mappings *all, const void *begin, size_t size);

/* Returns whether there was a mapping that began at that address. */
bool mappings_remove(struct mappings *all, const void *begin);

/* Returns the mapping that contains an address, or NULL. */
struct mapping *mappings_find(struct mappings *all, const void *address);

#endif
