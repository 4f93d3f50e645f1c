#ifndef FB_OPEN64_IMPORT_H
#define FB_OPEN64_IMPORT_H

#include "model/store.h"

/* Adds a version 2 file to the store. A damaged file adds nothing. */
fb_problem fb_read_open64(int file, fb_store *store, uint64_t weight);

#endif
