/* The handles of hand-written probes. None of these calls takes the lock. */
#ifndef INSTR_RUNTIME_PROBES_PU_HANDLES_H
#define INSTR_RUNTIME_PROBES_PU_HANDLES_H

#include "probes/probe_slots.h"

struct pu;

/* Returns NULL unless `handle`, which may be any value, is a PU. */
struct pu *pu_of(const void *handle);

/* Returns the PU that a call of the code generator's (CG) interface registered with this very
 * pointer, or NULL. */
struct pu *pu_named(const char *name);

/* If the PU has no table of that kind, the result has no sites. */
const struct sites *pu_sites(const struct pu *pu, unsigned kind);

/* Which slot of switch `id` counts `selector`, going by its first `case_count` cases. */
uint32_t cases_find(const struct sites *switches, uint32_t id, int64_t selector,
                    int32_t case_count);

#endif
