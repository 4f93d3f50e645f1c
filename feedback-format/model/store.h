/* The sum of the inputs so far. Every operation on it commutes, so the order of the inputs cannot
 * show in the result. All strings given to it must be interned in its pool.
 *
 * A call that returns NULL or false has run out of memory. */
#ifndef FB_MODEL_STORE_H
#define FB_MODEL_STORE_H

#include "model/entry_list.h"
#include "model/table_layout.h"
#include "support/string_table.h"

/* What training found at a record, beyond its cells. */
typedef struct {
  fb_entry_list entries;
  uint64_t pending_total; /* Of the entries from the tally files being solved. */
  uint32_t flags;
} fb_findings;

/* The counts of one table, for a function or for one of its copies. */
typedef struct fb_sheet {
  struct fb_sheet *next;
  struct fb_sheet *original; /* The function's own sheet, which owns the layout. */
  fb_layout *layout;
  uint64_t *cells;
  uint64_t *pending;      /* Signed sums from the tally files being solved; may be NULL. */
  fb_findings *findings;  /* One per record, or NULL if there are none. */
  struct fb_sheet *blank; /* Of an original: stands in for the copies that lack the table. */
  fb_table view;          /* What users see, once published. */
} fb_sheet;

struct fb_function {
  fb_identity identity;
  uint64_t invocations;
  uint64_t first_run; /* A stamp: lower is earlier, and 0 is unknown. */
  fb_sheet *sheets;   /* In order of structure; a copy's are in no order and may be fewer. */

  fb_function *original; /* Of a copy. */
  const fb_frame *stack;
  size_t depth;
  fb_function *next_copy; /* Starts at the original. */

  bool is_pending;
  uint64_t pending_invocations;
  fb_function *next_pending;

  /* Set when it is published. */
  const fb_sheet **tables;
  size_t table_count;
  const fb_function **copies;
  size_t copy_count;
};

/* A zeroed store is empty. */
typedef struct {
  fb_arena arena;
  fb_string_pool pool;
  fb_set functions;
  fb_set copies;
  fb_set sources;
  bool keeps_copies;
  uint32_t phases; /* A bit for each phase of its functions. */
} fb_store;

/* Each finds its subject, or adds it with zero counts. */
fb_function *fb_store_function(fb_store *store, const fb_identity *identity);
fb_sheet *fb_store_sheet(fb_store *store, fb_function *function, const fb_layout *layout);
fb_function *fb_store_copy(fb_store *store, fb_function *function, const fb_frame *stack,
                           size_t depth);
fb_findings *fb_store_findings(fb_store *store, fb_sheet *sheet, uint32_t record);
bool fb_store_source(fb_store *store, const char *source);

/* The counterpart of the sheet `original` in `function`, which is its own function or a copy. */
fb_sheet *fb_store_sheet_like(fb_store *store, fb_function *function, fb_sheet *original);

/* A sheet of zeros that belongs to no function. */
fb_sheet *fb_store_new_sheet(fb_store *store, fb_sheet *original);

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

void fb_store_free(fb_store *store);

#endif
