/* Finds the inlined copies whose counts cannot change the optimised code. */
#ifndef FB_MODEL_COLD_COPIES_H
#define FB_MODEL_COLD_COPIES_H

#include "model/store.h"

/* Takes away the counts of those copies, so that they are neither published nor written. Their
 * functions' counts still include them. */
fb_problem fb_drop_cold_copies(fb_store *store, const fb_summary *summary);

#endif
