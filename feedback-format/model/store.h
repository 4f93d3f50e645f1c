/* A store holds the sum of the inputs that have been read so far. Every operation on it commutes,
 * so the order of the inputs cannot affect the result. All strings given to it must be interned in
 * its pool.
 *
 * A call that returns NULL or false has run out of memory, unless its comment says otherwise. */
#ifndef FB_MODEL_STORE_H
#define FB_MODEL_STORE_H

#include "model/entry_list.h"
#include "model/table_layout.h"
#include "support/string_table.h"

/* The entries and flags that training found for a record, in addition to its cells. */
typedef struct {
  fb_entry_list entries;
  /* The sum of the entries' counts in the tally files that are being solved. */
  uint64_t pending_total;
  uint32_t flags;
} fb_findings;

/* A sheet holds the counts of one table, for a function or for one of its inlined copies.
 * model/table_layout.h explains layouts and cells. */
typedef struct fb_sheet {
  struct fb_sheet *next;
  /* The corresponding sheet of the function itself, which owns the layout. */
  struct fb_sheet *original;
  fb_layout *layout;
  uint64_t *cells;
  size_t block_offset;   /* Of an original's cells in its function's block, or SIZE_MAX. */
  uint64_t *pending;     /* Signed sums from the tally files being solved; may be NULL. */
  fb_findings *findings; /* One per record, or NULL if there are none. */
  /* In an original, this is a sheet of zeros that stands in for the copies that lack the table. */
  struct fb_sheet *blank;
  fb_table view; /* The table that users see, once the function is published. */
} fb_sheet;

struct fb_function {
  fb_identity identity;
  uint64_t invocations;
  uint64_t first_run; /* When it first ran: a lower stamp is earlier, and 0 is unknown. */
  /* A function's sheets are ordered by fb_compare_structures. An inlined copy's are unordered, and
   * it may lack some. */
  fb_sheet *sheets;
  /* The cells of its first sheets may lie end to end here, so that they can be summed in one go. An
   * inlined copy's block mirrors its function's. */
  uint64_t *block;
  size_t block_size;
  size_t block_used;

  fb_function *original; /* For an inlined copy, the function that it is a copy of. */
  const fb_frame *stack;
  size_t depth;
  fb_function *next_copy; /* Links the inlined copies in a list that starts at the original. */
  fb_function *follower;  /* The copy that a merged file last had after this function or copy. */

  bool is_pending;
  uint64_t pending_invocations;
  fb_function *next_pending;

  /* These are set when the function is published. */
  const fb_sheet **tables;
  size_t table_count;
  const fb_function **copies;
  size_t copy_count;
};

/* A list of functions, sorted by identity. */
typedef struct {
  fb_function **functions;
  size_t count;
} fb_function_list;

typedef struct {
  const char **paths; /* These are sorted, and a store owns them. */
  size_t count;
} fb_path_list;

/* A zeroed store is empty. */
typedef struct {
  fb_arena arena;
  fb_string_pool pool;
  fb_set functions;
  fb_set copies;
  fb_set sources;
  bool keeps_copies;
  bool is_lean;    /* Some function has FB_FUNCTION_LEAN. */
  uint32_t phases; /* A bit for each phase of its functions. */
} fb_store;

/* Each of these returns the item if the store has it, and otherwise adds it with zero counts. */
fb_function *fb_store_function(fb_store *store, const fb_identity *identity);
fb_sheet *fb_store_sheet(fb_store *store, fb_function *function, const fb_layout *layout);
fb_function *fb_store_copy(fb_store *store, fb_function *function, const fb_frame *stack,
                           size_t depth);
fb_findings *fb_store_findings(fb_store *store, fb_sheet *sheet, uint32_t record);
bool fb_store_source(fb_store *store, const char *source);

/* Returns the counterpart of the sheet `original` in `function`, adding it if it is missing.
 * `function` is the sheet's own function or one of its inlined copies. */
fb_sheet *fb_store_sheet_like(fb_store *store, fb_function *function, fb_sheet *original);

/* Gives a function that has no sheets yet a block for those that come next. */
bool fb_store_reserve(fb_store *store, fb_function *function, size_t cell_count);

/* Returns the block of a function that has one, or of one of its inlined copies. */
uint64_t *fb_store_add_block(fb_store *store, fb_function *copy);
static inline uint64_t *fb_store_block(fb_store *store, fb_function *function) {
  return function->block ? function->block : fb_store_add_block(store, function);
}

/* Returns a new sheet of zeros that belongs to no function. */
fb_sheet *fb_store_new_sheet(fb_store *store, fb_sheet *original);

/* Takes away all the counts of an inlined copy. */
void fb_empty_copy(fb_function *copy);

/* Takes one of its sheets away from a function and from its inlined copies. */
void fb_remove_table(fb_function *function, fb_sheet *original);

size_t fb_sheet_count(const fb_function *function);

/* The sum of a sheet's cells. */
uint64_t fb_sheet_heat(const fb_sheet *sheet);

/* Returns the counterpart of the sheet `original` in `function`, which is the sheet's own function
 * or one of its inlined copies. If a copy has none, returns original->blank, which may be NULL. */
fb_sheet *fb_sheet_in(const fb_function *function, const fb_sheet *original);

/* Returns the function's sheet of this kind with the highest sum, or NULL if it has none. Of
 * equally hot sheets, the first is chosen. An inlined copy must have been published. */
const fb_sheet *fb_hottest_sheet(const fb_function *function, fb_kind kind);

/* The flags that training gave a record, beyond those in its layout. */
uint32_t fb_gained_flags(const fb_sheet *sheet, uint32_t record);
bool fb_has_findings(const fb_sheet *sheet, uint32_t record);

/* Whether the sheet has any count or finding. */
bool fb_sheet_ran(const fb_sheet *sheet);

bool fb_function_ran(const fb_function *function);

/* Whether fb_profile_find_checksum may return the function. */
static inline bool fb_is_found_by_checksum(const fb_function *function) {
  return !(function->identity.flags & FB_FUNCTION_REGIONS) && fb_function_ran(function);
}

/* Whether `copy` is the inlined copy with this stack. */
bool fb_has_stack(const fb_function *copy, const fb_frame *stack, size_t depth);

/* Returns the store's source files, sorted. `paths` is NULL if memory ran out. */
fb_path_list fb_list_sources(fb_store *store);

/* Compares two elements of an array of strings, for qsort. */
int fb_by_text(const void *left, const void *right);

/* Returns each function of two lists once. `functions` is NULL if memory ran out. */
fb_function_list fb_join_functions(fb_function_list left, fb_function_list right, fb_arena *arena);

/* Returns the part of a sorted list that compares equal to `key`. */
fb_function_list fb_equal_range(fb_function_list list,
                                int (*compare)(const fb_function *, const void *), const void *key);
int fb_compare_name(const fb_function *function, const void *name);

/* Between these two calls the store seems to have no functions, and takes new ones on trial. They
 * must differ from those that it has. The second keeps either all of them or none, and returns
 * whether it kept them. */
typedef struct {
  fb_set functions;
  fb_set copies;
  bool is_lean;
  uint32_t phases;
} fb_set_aside;
fb_set_aside fb_start_trial(fb_store *store);
bool fb_end_trial(fb_store *store, fb_set_aside earlier, bool keeps);

/* Empties the store, but keeps its memory for further use. */
void fb_store_clear(fb_store *store);
void fb_store_free(fb_store *store);

#endif
