/* Reads tally files, which running programs may be adding to. */
#ifndef FB_TALLY_READ_H
#define FB_TALLY_READ_H

#include "tally/solve_counts.h"

/* The reader caches the latest build, so that consecutive files of one build have their module
 * tables decoded once. It starts zeroed. */
typedef struct {
  fb_build build;
  fb_buffer decoded_modules; /* The instr_tally_module array that `build` came from. */
  fb_set labels;             /* The labels of call targets, keyed by name id. */
  fb_set file_labels;        /* The labels that come only from the current file. */
  fb_buffer ordered_labels;  /* The same labels, as an array in the file's order. */
  fb_arena file_arena;
  fb_buffer modules;
  fb_buffer bytes;
  fb_problem losses; /* Describes what the latest file's runs could not count, or is NULL. */
} fb_tally_reader;

/* Adds the file to the store, though its counts may not appear until fb_finish_tallies. A damaged
 * file adds nothing. */
fb_problem fb_read_tally(fb_tally_reader *reader, int file, fb_store *store, uint64_t weight);
fb_problem fb_finish_tallies(fb_tally_reader *reader, fb_store *store);
void fb_tally_reader_free(fb_tally_reader *reader);

#endif
