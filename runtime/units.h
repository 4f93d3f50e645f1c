/* The handles of hand-written probes. None of these calls takes the lock. */
#ifndef INSTR_RUNTIME_UNITS_H
#define INSTR_RUNTIME_UNITS_H

#include "sites.h"

struct unit;

/* NULL unless `handle`, which may be anything, is a unit. */
struct unit *unit_of(const void *handle);

/* The unit that a CG call registered with this very pointer, or NULL. */
struct unit *unit_named(const char *name);

/* Told of each new target of an arena's indirect calls, by the holder of the lock. */
void units_note_target(const struct instr_image *arena, uintptr_t address);

/* Without a table of that kind, there are no sites. */
const struct sites *unit_sites(const struct unit *unit, unsigned kind);

/* Which slot of switch `id` counts `selector`, going by its first `case_count` cases. */
uint32_t cases_find(const struct sites *switches, uint32_t id, int64_t selector,
                    int32_t case_count);

#endif
