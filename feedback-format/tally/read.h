/* Reads tally files, which running programs may be adding to. */
#ifndef FB_TALLY_READ_H
#define FB_TALLY_READ_H

#include "tally/solve_counts.h"

/* Remembers the last build, so that a run of its files is decoded once. Starts zeroed. */
typedef struct {
  fb_build build;
  fb_buffer decoded_modules; /* The instr_tally_module array that `build` came from. */
  fb_set labels;             /* Of call targets, by name id. */
  fb_set file_labels;        /* Those that only the current file gives. */
  fb_buffer ordered_labels;  /* The same, as an array in the file's order. */
  fb_arena file_arena;
  fb_buffer modules;
  fb_buffer bytes;
  fb_problem losses; /* What the latest file's runs could not count, or NULL. */
} fb_tally_reader;

/* Adds the file to the store, though its counts may wait for fb_finish_tallies. A damaged file adds
 * nothing. */
fb_problem fb_read_tally(fb_tally_reader *reader, int file, fb_store *store, uint64_t weight);
fb_problem fb_finish_tallies(fb_tally_reader *reader, fb_store *store);
void fb_tally_reader_free(fb_tally_reader *reader);

#endif
