/* Compresses and decompresses. */
#include "driver.h"
#include <bzlib.h>

static void work(const char *input, size_t size) {
  unsigned packed_size = size + size / 50 + 600, unpacked_size = size;
  char *packed = allocate(packed_size), *unpacked = allocate(size);
  require(BZ2_bzBuffToBuffCompress(packed, &packed_size, (char *)input, size, 9, 0, 0) == BZ_OK,
          "compress");
  require(BZ2_bzBuffToBuffDecompress(unpacked, &unpacked_size, packed, packed_size, 0, 0) == BZ_OK,
          "decompress");
  require(unpacked_size == size && memcmp(input, unpacked, size) == 0, "round trip");
  printf("%u bytes, %llx\n", packed_size, digest(0, packed, packed_size));
  free(packed);
  free(unpacked);
}

int main(int argc, char **argv) {
  return drive(argc, argv);
}
