/* Compresses at the fastest and the default level, and decompresses more often than that. */
#include "driver.h"
#include <zlib.h>

static void round_trip(const Bytef *input, size_t size, int level) {
  uLongf packed_size = compressBound(size), unpacked_size = size;
  Bytef *packed = (Bytef *)allocate(packed_size), *unpacked = (Bytef *)allocate(size);
  require(compress2(packed, &packed_size, input, size, level) == Z_OK, "compress2");
  for (int i = 0; i < 4; i++)
    require(uncompress(unpacked, &unpacked_size, packed, packed_size) == Z_OK, "uncompress");
  require(unpacked_size == size && memcmp(input, unpacked, size) == 0, "round trip");
  printf("level %d: %lu bytes, %lx\n", level, packed_size, crc32(0, packed, packed_size));
  free(packed);
  free(unpacked);
}

static void work(const char *input, size_t size) {
  round_trip((const Bytef *)input, size, 1);
  round_trip((const Bytef *)input, size, 6);
}

int main(int argc, char **argv) {
  return drive(argc, argv);
}
