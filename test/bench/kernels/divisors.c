/* Spreads a text's prefixes over buckets by a hash whose modulus and table size are settings. */
#include "kernel.h"

enum { LENGTH = 1 << 16 };

static uint64_t kernel(int passes, int shape) {
  static unsigned char text[LENGTH];
  static uint32_t counts[4096];
  for (int i = 0; i < LENGTH; i++)
    text[i] = 'a' + below(shape ? 26 : 16);
  uint64_t modulus = setting(1000000007), buckets = setting(shape ? 4096 : 1024), hash = 0;
  for (int round = 0; round < passes * 80; round++)
    for (int i = 0; i < LENGTH; i++) {
      hash = (hash * 257 + text[i]) % modulus;
      counts[hash % buckets]++;
    }
  return digest(hash, counts, sizeof counts);
}
