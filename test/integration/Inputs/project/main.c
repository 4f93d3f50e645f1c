#include <stdio.h>
#include <stdlib.h>

unsigned work(unsigned rounds);

int main(int argc, char **argv) {
  printf("%u\n", work(argc > 1 ? strtoul(argv[1], NULL, 10) : 0));
  return 0;
}
