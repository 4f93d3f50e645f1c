/* Choosing the thread-local word, or slot, in which each thread keeps an image's bias.
 *
 * Instrumented code reads the slot at a fixed offset from the thread pointer. Calling
 * __tls_get_addr instead would be slow, and could reach an instrumented malloc. The image's own
 * variable serves if the loader has put it in static TLS. It must not be forced there, since all
 * the library's variables would go with it, and dlopen has little room. So a library with dynamic
 * TLS borrows a word from the runtime's pool, or else the word of a pthread key. When those run
 * out, libraries share one; see core/lanes.h.
 *
 * Every function needs the runtime's lock. */
#ifndef INSTR_RUNTIME_CORE_TLS_SLOT_H
#define INSTR_RUNTIME_CORE_TLS_SLOT_H

#include "core/image.h"

/* Gives a newly loaded image a slot, if one is left. `own_offset` is 0 unless its own variable is
 * in static TLS. */
void tls_slot_find(struct image *image, intptr_t own_offset);

/* The offset that instrumented code is to read the image's bias from. Without a slot, that is a
 * word that is always 0. */
intptr_t tls_slot_offset(const struct image *image);

/* Sets the calling thread's bias. */
void tls_slot_store(const struct tls_slot *slot, intptr_t bias);

#endif
