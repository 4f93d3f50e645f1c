/* A library whose functions are named after NAME. */
#include "test.h"

#ifndef NAME
#define NAME library
#endif
#define PASTE(a, b) a##_##b
#define JOIN(a, b) PASTE(a, b)
#define OWN(suffix) JOIN(NAME, suffix)

static COUNTED(OWN(private));
static COUNTED(OWN(opened));
static COUNTED(OWN(closed));

__attribute__((constructor)) static void open_library(void) {
  OWN(opened)();
}

__attribute__((destructor)) static void close_library(void) {
  OWN(closed)();
}

NOINLINE void OWN(call)(void (*callback)(void)) {
  callback();
}

void (*private_function(void))(void) {
  return OWN(private);
}
