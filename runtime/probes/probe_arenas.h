/* Counters for hand-written probes, whose number is not known until the program declares them.
 *
 * They count in arenas. An arena is an image that the runtime makes itself, so it has shards and a
 * tally file like any other. Its one module has no table; labels in the file say what its words
 * mean. Every function needs the runtime's lock. */
#ifndef INSTR_RUNTIME_PROBES_PROBE_ARENAS_H
#define INSTR_RUNTIME_PROBES_PROBE_ARENAS_H

#include "core/image.h"
#include "probes/probe_slots.h"

#include <stdbool.h>

/* A PU (program PU) is Open64's word for a function. */
struct pu_header {
  const char *file;
  const char *name;
  uintptr_t address;
  uint32_t phase;
  uint32_t checksum;
  _Atomic uint32_t size;
};

/* A switch or computed goto table has `targets`, one per site. A switch table has `values` too. */
struct table_shape {
  unsigned kind;
  uint32_t count;
  uint64_t slot_count;
  const int32_t *targets;
  const int64_t *values;
};

/* Takes Open64's name for the output. Only the first call counts; `name` may be NULL. */
void arenas_set_output(const char *name, bool is_unique, target_observer *note_target);

/* Records a PU in the file. It is called again if the PU's size changes. */
void arenas_declare_pu(const struct pu_header *pu);

/* Makes sure that the arena's file names the PU at `address`, now or once that is declared. `pu` is
 * the one that has been declared there already, or NULL. */
void arenas_declare_target(const struct instr_image *arena, uintptr_t address,
                           const struct pu_header *pu);

/* Sets the image, slots and tables of `sites`. Returns false if there is no room. */
bool arenas_declare_table(const struct pu_header *pu, const struct table_shape *shape,
                          struct sites *sites);

/* Tries to save the counts that could not be kept in a file. */
void arenas_finish(void);

#endif
