/* One build of an image: its decoded module tables, and the solver that turns its counters into
 * counts in the store. The build's tally files are summed first and solved together, just as if
 * their runs had shared one file. */
#ifndef FB_TALLY_SOLVE_COUNTS_H
#define FB_TALLY_SOLVE_COUNTS_H

#include "model/store.h"
#include "tally/module_decode.h"

/* Where a source function's counts go. */
typedef struct {
  fb_function *function;
  fb_sheet **sheets;
  uint64_t *terms; /* Its slots gather here. */
  bool ran;
} fb_binding;

/* A sum of blocks. Both arrays are NULL until there has been a block. */
typedef struct {
  uint64_t *counters;
  fb_entry_list *cell_tables; /* The value tables, then the target tables. */
} fb_words;

typedef struct {
  fb_decoded_module table;
  bool is_declared; /* It has no table. */
  uint32_t counter_count;
  uint32_t value_table_count;
  size_t cell_table_count;

  /* The file being read, which may yet prove damaged. Until the reader names a target, its `value`
   * is its name id; a name that cannot be found is NULL. */
  fb_words offered;
  fb_words accepted; /* The files that wait to be solved. */
  uint64_t *stamps;  /* Per body: the earliest in the offered blocks. */
  uint64_t *masks;   /* Per counter: all ones if it is a count, and 0 if it is not. */

  fb_binding *bindings;
  fb_function **copies; /* For those of all the bodies, end to end; NULL until one runs. */
} fb_build_module;

/* A zeroed build has no modules. */
typedef struct {
  fb_arena arena;
  fb_build_module *modules;
  uint32_t module_count;
  bool is_bound;
  uint64_t weight;    /* Of the accepted files. */
  uint64_t magnitude; /* The sum of the accepted counters' absolute values. */
} fb_build;

/* Adds the build's functions and sources to the store, if that is not yet done. */
bool fb_build_bind(fb_build *build, fb_store *store);

/* Empties a module's offered words, for the first block of a file. */
bool fb_build_start_offer(fb_build *build, fb_build_module *module);

/* Notes the stamps among a block's counters for the module. */
void fb_build_offer_stamps(fb_build_module *module, const uint64_t *counters);

/* Adds every module's offered words to its accepted ones. */
bool fb_build_accept(fb_build *build, fb_store *store, uint64_t weight);

/* Adds the counts that the accepted words stand for to the store, and empties them. */
bool fb_build_solve(fb_build *build, fb_store *store);

void fb_build_free(fb_build *build);

#endif
