/* Checksums messages. Nearly all are two words long, but the few long ones hold most of the data.
 */
#include "kernel.h"

enum { MESSAGES = 4096, WORDS = 4096 };

static uint32_t checksum(const uint16_t *words, uint32_t count) {
  uint32_t sum = 0;
  for (uint32_t i = 0; i < count; i++)
    sum += words[i];
  return sum;
}

static uint64_t kernel(int passes, int shape) {
  static uint16_t words[2 * WORDS], starts[MESSAGES], lengths[MESSAGES];
  for (int i = 0; i < 2 * WORDS; i++)
    words[i] = below(65536);
  for (int i = 0; i < MESSAGES; i++) {
    starts[i] = below(WORDS);
    lengths[i] = below(shape ? 200 : 250) ? 2 : 1500 + below(1000);
  }
  uint64_t sum = 0;
  for (int round = 0; round < passes * 2000; round++)
    for (int i = 0; i < MESSAGES; i++)
      sum = sum * 3 + checksum(words + starts[i], lengths[i]);
  return sum;
}
