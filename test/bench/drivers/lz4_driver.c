/* Compresses to checksummed frames, as the lz4 command does: often at the fast level, and once at
 * each of three HC levels. Every frame is decompressed more than once. */
#include "driver.h"
#include <lz4frame.h>

static void unpack(const char *packed, size_t packed_size, char *unpacked, size_t size) {
  LZ4F_dctx *context;
  require(!LZ4F_isError(LZ4F_createDecompressionContext(&context, LZ4F_VERSION)), "out of memory");
  require(LZ4F_decompress(context, unpacked, &size, packed, &packed_size, NULL) == 0,
          "LZ4F_decompress");
  LZ4F_freeDecompressionContext(context);
}

static void round_trip(const char *input, size_t size, int level, int times) {
  LZ4F_preferences_t settings = {.frameInfo = {.blockSizeID = LZ4F_max4MB,
                                               .blockMode = LZ4F_blockIndependent,
                                               .contentChecksumFlag = LZ4F_contentChecksumEnabled},
                                 .compressionLevel = level};
  size_t capacity = LZ4F_compressFrameBound(size, &settings), packed_size = 0;
  char *packed = allocate(capacity), *unpacked = allocate(size);
  while (times--) {
    packed_size = LZ4F_compressFrame(packed, capacity, input, size, &settings);
    require(!LZ4F_isError(packed_size), "LZ4F_compressFrame");
    for (int i = 0; i < 3; i++)
      unpack(packed, packed_size, unpacked, size);
  }
  require(memcmp(input, unpacked, size) == 0, "round trip");
  printf("level %d: %zu bytes, %llx\n", level, packed_size, digest(0, packed, packed_size));
  free(packed);
  free(unpacked);
}

static void work(const char *input, size_t size) {
  round_trip(input, size, 1, 12);
  round_trip(input, size, 4, 1);
  round_trip(input, size, 9, 1);
  round_trip(input, size / 4, 12, 1);
}

int main(int argc, char **argv) {
  return drive(argc, argv);
}
