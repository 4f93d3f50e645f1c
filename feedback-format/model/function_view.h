/* Turns a function's sheets into the tables that users see. This waits until a function is asked
 * for, because a compilation needs few of them. */
#ifndef FB_MODEL_FUNCTION_VIEW_H
#define FB_MODEL_FUNCTION_VIEW_H

#include "model/store.h"

/* Nothing may be added to the function afterwards. Returns false if memory ran out. */
bool fb_publish(fb_store *store, fb_function *function);

#endif
