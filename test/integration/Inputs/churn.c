/* Allocates often, and prints whose blocks it gets. */
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  long rounds = argc > 1 ? strtol(argv[1], NULL, 10) : 0;
  for (long i = 0; i < rounds; i++) {
    void *volatile block = malloc((size_t)i % 100);
    free(block);
  }
  /* glibc has a header between two blocks, and mimalloc has none. */
  char *volatile first = malloc(640);
  char *volatile second = malloc(640);
  puts(second - first == 640 ? "mimalloc" : "system");
  free(first);
  free(second);
  return 0;
}
