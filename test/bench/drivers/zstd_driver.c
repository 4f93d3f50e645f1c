/* Compresses at fast and slow levels, and decompresses more often than that, as users do. */
#include "driver.h"
#include <zstd.h>

static void round_trip(const char *input, size_t size, int level) {
  size_t capacity = ZSTD_compressBound(size);
  char *packed = allocate(capacity), *unpacked = allocate(size);
  size_t packed_size = ZSTD_compress(packed, capacity, input, size, level);
  require(!ZSTD_isError(packed_size), "ZSTD_compress");
  for (int i = 0; i < 4; i++)
    require(ZSTD_decompress(unpacked, size, packed, packed_size) == size, "ZSTD_decompress");
  require(memcmp(input, unpacked, size) == 0, "round trip");
  printf("level %d: %zu bytes, %llx\n", level, packed_size, digest(0, packed, packed_size));
  free(packed);
  free(unpacked);
}

static void work(const char *input, size_t size) {
  round_trip(input, size, 1);
  round_trip(input, size, 3);
  round_trip(input, size, 5);
  round_trip(input, size, 9);
  round_trip(input, size / 12, 17);
}

int main(int argc, char **argv) {
  return drive(argc, argv);
}
