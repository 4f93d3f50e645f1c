/* Room for hand-written probes, whose tables are not known until the program declares them.
 *
 * They count in arenas. An arena is an image of the runtime's own making, with one module that has
 * no table, so it has blocks and a tally file like any other. Labels say what its words mean. All
 * of this needs the runtime's lock. */
#ifndef INSTR_RUNTIME_DECLARE_H
#define INSTR_RUNTIME_DECLARE_H

#include "sites.h"

#include <stdbool.h>

/* A function, as Open64 knows it. */
struct unit_header {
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
void declare_output(const char *name, bool is_unique);

/* Also for a unit whose size has changed. */
void declare_unit(const struct unit_header *unit);

/* Sees to it that the arena's file names the unit at `address`, now or once that is declared.
 * `unit` is the one that is there already, or NULL. */
void declare_target(const struct instr_image *arena, uintptr_t address,
                    const struct unit_header *unit);

/* Sets the image, slots and tables of `sites`. Returns false if there is no room. */
bool declare_table(const struct unit_header *unit, const struct table_shape *shape,
                   struct sites *sites);

/* Tries to save the counts that could not be kept in a file. */
void declare_finish(void);

#endif
