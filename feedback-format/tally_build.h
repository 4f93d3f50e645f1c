/* One build of an image: its decoded module tables, and the solver that turns the counters of a
 * tally file into counts in the store. It serves every tally file of that build. */
#ifndef FB_TALLY_BUILD_H
#define FB_TALLY_BUILD_H

#include "module_decode.h"
#include "store.h"

/* Where a source function's counts go. */
typedef struct {
  fb_function *function;
  fb_sheet **sheets;
  uint64_t *terms; /* Its slots gather here. */
  bool ran;
} fb_binding;

typedef struct {
  fb_decoded_module table;

  /* The sum of one file's blocks. Until the reader names a target, `value` is its name id. */
  uint64_t *counters;
  fb_entry_list *cell_tables; /* The value tables, then the target tables. */
  size_t cell_table_count;
  uint32_t value_table_count;

  fb_binding *bindings;
  fb_function **copies; /* For those of all the bodies, end to end; NULL until one runs. */
} fb_build_module;

/* A zeroed build has no modules. */
typedef struct {
  fb_arena arena;
  fb_build_module *modules;
  uint32_t module_count;
  bool is_bound;
} fb_build;

/* Adds the build's functions and sources to the store, if that is not yet done. */
bool fb_build_bind(fb_build *build, fb_store *store);

/* Adds the counts that the modules' counters and cell tables stand for. */
bool fb_build_solve(fb_build *build, fb_store *store);

void fb_build_free(fb_build *build);

#endif
