/* Where each thread keeps an image's bias.
 *
 * Instrumented code reads it at a fixed distance from the thread pointer, as a call could reach an
 * instrumented malloc, and would be slow. The image's own variable serves if the loader has put it
 * in static TLS. It must not be made to: all the library's variables would have to go there too,
 * and dlopen has little room. So a library with dynamic TLS borrows a word from the runtime's pool,
 * or else that of a pthread key. When those run out, libraries share one; see lanes.h.
 * All of this needs the runtime's lock. */
#ifndef INSTR_RUNTIME_HOMES_H
#define INSTR_RUNTIME_HOMES_H

#include "image.h"

/* Gives a newly loaded image a home, if one is left. `own_offset` is 0 unless its own variable is
 * in static TLS. */
void home_find(struct image *image, intptr_t own_offset);

/* The offset that instrumented code is to read the image's bias from. Without a home, that is a
 * word that is always 0. */
intptr_t home_offset(const struct image *image);

/* Sets the calling thread's bias. */
void home_store(const struct home *home, intptr_t bias);

#endif
