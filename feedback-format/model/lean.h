/* A lean function holds only what the plugin and the link step read. docs/format.md lists it. */
#ifndef FB_MODEL_LEAN_H
#define FB_MODEL_LEAN_H

#include "model/store.h"

/* Makes every function lean if `all` is set. Otherwise it does so to those that were lean in any
 * input, which gives the result of summing first and making the sum lean. No function may have
 * been published yet. */
void fb_make_lean(fb_store *store, bool all);

#endif
