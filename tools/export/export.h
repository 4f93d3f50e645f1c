/* The formats of `instr export`. Each lives in a file of its own, and registers itself. */
#ifndef INSTR_EXPORT_EXPORT_H
#define INSTR_EXPORT_EXPORT_H

#include "trace/costs.h"

#include <stdio.h>

typedef struct {
  const char *name; /* What follows --to=. */
  const char *summary;
  bool has_phases; /* It takes --phase. */
  bool has_extras; /* It shows dead writes and traces. */
  /* `out` is a seekable stream in memory, whose errors the caller checks. `functions` is all that
   * the profile has. On failure, prints why and returns false; no file is then written. */
  bool (*write)(FILE *out, fb_profile *profile, const fb_function *const *functions, size_t count);
} export_format;

#define REGISTER_FORMAT(definition)                                                                \
  __attribute__((constructor)) static void register_##definition(void) {                           \
    register_format(&(definition));                                                                \
  }
void register_format(const export_format *format);

/* The value of --phase, or -1 if that was not given. */
int export_phase(void);

/* The dead writes or the trace. They are read only for a format with `has_extras`. */
const extras *export_extras(void);

#endif
