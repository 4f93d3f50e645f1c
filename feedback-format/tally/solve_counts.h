/* Solves the module tables of one build of an image: turns their counters into counts in the store.
 * The build's tally files are summed first and solved together, just as if their runs had shared
 * one file. */
#ifndef FB_TALLY_SOLVE_COUNTS_H
#define FB_TALLY_SOLVE_COUNTS_H

#include "tally/build.h"

/* Adds the build's functions and sources to the store, if that is not yet done. */
bool fb_build_bind(fb_build *build, fb_store *store);

/* Clears a module's offered words before the first shard of a file is added to them. */
bool fb_build_start_offer(fb_build *build, fb_build_module *module);

/* Notes the first-run stamps among the module's counters in one shard. */
void fb_build_offer_stamps(fb_build_module *module, const uint64_t *counters);

/* Adds every module's offered words to its accepted ones. */
bool fb_build_accept(fb_build *build, fb_store *store, uint64_t weight);

/* Turns the accepted words into counts, adds those to the store, and clears the words. */
bool fb_build_solve(fb_build *build, fb_store *store);

void fb_build_free(fb_build *build);

#endif
