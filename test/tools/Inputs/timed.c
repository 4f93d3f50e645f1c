#include <stdlib.h>
#include <string.h>

static char buffer[1 << 22];
static volatile size_t size = sizeof buffer;
static volatile unsigned sink;

static void clear(void) {
  memset(buffer, (int)sink, size);
  sink = (unsigned char)buffer[size / 2];
}

static void stir(void) {
  for (int i = 0; i < 100000; i++)
    sink = sink * 3 + 1;
}

int main(int argc, char **argv) {
  for (long round = argc > 1 ? strtol(argv[1], NULL, 10) : 0; round > 0; round--) {
    clear();
    stir();
  }
  return 0;
}
