/* Finds what only a hot function needs, in a lean file. */
#ifndef FB_MODEL_COLD_TABLES_H
#define FB_MODEL_COLD_TABLES_H

#include "model/store.h"

/* Takes from each function the tables that are too cold for any transformation, and the
 * fingerprints of its blocks if it is too cold to be worth matching after an edit. */
void fb_drop_cold_tables(fb_store *store, const fb_summary *summary);

#endif
