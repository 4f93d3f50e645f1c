/* Where each thread keeps an image's bias.
 *
 * Instrumented code reads it at a fixed distance from the thread pointer, as a call could reach an
 * instrumented malloc, and would be slow. The image's own variable serves if the loader has put it
 * in static TLS. It must not be made to: all the library's variables would have to go there too,
 * and dlopen has little room. So a library with dynamic TLS borrows a word from the runtime's pool,
 * or else that of a pthread key. All of this needs the runtime's lock. */
#ifndef INSTR_RUNTIME_HOMES_H
#define INSTR_RUNTIME_HOMES_H

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

struct image;

struct home {
  enum { HOME_NONE, HOME_OWN, HOME_POOL, HOME_KEY } kind;
  pthread_key_t key;
  intptr_t offset;      /* From the thread pointer. */
  const uint64_t *base; /* The section that the biases in it lead from. */
};

/* A borrowed word keeps its value in every thread when the image is closed. */
static inline bool home_is_borrowed(const struct home *home) {
  return home->kind == HOME_POOL || home->kind == HOME_KEY;
}

/* Gives a newly loaded image a home, if one is left. `own_offset` is 0 unless its own variable is
 * in static TLS. */
void home_find(struct image *image, intptr_t own_offset);

/* Sets the calling thread's bias. */
void home_store(const struct home *home, intptr_t bias);

#endif
