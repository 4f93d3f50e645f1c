#include "support/memory.h"

#include <stdio.h>
#include <stdlib.h>

void *checked(void *memory) {
  if (memory)
    return memory;
  fputs("instr: error: out of memory\n", stderr);
  exit(EXIT_FAILURE);
}

void *allocate(size_t count, size_t size) {
  return checked(calloc(count ? count : 1, size));
}
