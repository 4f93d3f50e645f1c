/* Turns a function's sheets into the tables that users see. This waits until a function is asked
 * for, because a compilation needs few of them. */
#ifndef FB_PUBLISH_H
#define FB_PUBLISH_H

#include "store.h"

/* Nothing may be added to the function afterwards. Returns false if memory ran out. */
bool fb_publish(fb_store *store, fb_function *function);

#endif
