/* Publishes a function, which means turning its sheets into the fb_table structs that users see.
 * This is put off until the function is asked for, because a compilation needs few of a profile's
 * functions. */
#ifndef FB_MODEL_FUNCTION_VIEW_H
#define FB_MODEL_FUNCTION_VIEW_H

#include "model/store.h"

/* Nothing may be added to the function afterwards. Returns false if memory ran out. */
bool fb_publish(fb_store *store, fb_function *function);

/* Does the part of that work which writing a file needs: it lists the inlined copies, and ranks the
 * entries of open records. */
bool fb_put_in_order(fb_store *store, fb_function *function);

#endif
