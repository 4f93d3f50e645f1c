/* The decoded module tables of one build of an image, and the sums of its modules' words.
 *
 * The words of the file that is being read are called offered. They become accepted once the whole
 * file has proved sound. */
#ifndef FB_TALLY_BUILD_H
#define FB_TALLY_BUILD_H

#include "model/store.h"
#include "tally/module_decode.h"

/* Says where in the store a source function's counts go. */
typedef struct {
  fb_function *function;
  fb_function *regions; /* The owner of its table of FB_REGIONS, if it has one. */
  fb_sheet **sheets;
  uint64_t *terms; /* The function's slots are summed here. */
  bool ran;
} fb_binding;

/* The sum of a module's words over several shards. Both arrays are NULL until a shard has been
 * read. */
typedef struct {
  uint64_t *counters;
  fb_entry_list *cell_tables; /* The value tables, then the target tables. */
} fb_words;

typedef struct {
  fb_decoded_module table;
  bool is_declared; /* It holds hand-written probes, and has no module table. */
  uint32_t counter_count;
  uint32_t value_table_count;
  size_t cell_table_count;

  /* The words of the file being read, which may yet prove damaged. Until the reader has named a
   * target, the target's `value` is its name id. A name that cannot be found is NULL. */
  fb_words offered;
  fb_words accepted; /* The words of the files that wait to be solved. */
  uint64_t *stamps;  /* For each body, its earliest first-run stamp in the offered shards. */
  uint64_t *masks;   /* For each counter, all ones if it holds a count and otherwise 0. */

  fb_binding *bindings;
  /* The store's function for each copy in each body, or NULL until the copy has run. */
  fb_function **copies;
} fb_build_module;

/* A zeroed build has no modules. */
typedef struct {
  fb_arena arena;
  fb_build_module *modules;
  uint32_t module_count;
  bool is_bound;
  uint64_t weight;    /* The weight that the accepted files' counts are multiplied by. */
  uint64_t magnitude; /* The sum of the accepted counters' absolute values. */
} fb_build;

#endif
