/* A lean function holds only what the plugin and the link step read, if its source is unchanged.
 * docs/format.md lists it. */
#ifndef FB_MODEL_LEAN_H
#define FB_MODEL_LEAN_H

#include "model/store.h"

/* Replaces all functions by lean ones, and summarises those. None may have been published yet. */
fb_problem fb_make_lean(fb_store *store, fb_summary *summary);

#endif
