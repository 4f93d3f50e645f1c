/* Packs records. The packer is inlined only with feedback, so only a second round can see that
 * each field takes another way through it. */
#include "kernel.h"

enum { RECORDS = 1024, FIELDS = 4 };

static inline uint8_t *put(uint8_t *out, uint8_t tag, uint64_t value, int bytes) {
  *out++ = tag;
  while (bytes--)
    *out++ = value >> 8 * bytes;
  return out;
}

/* Integers as MessagePack has them. */
uint8_t *pack(uint8_t *out, int64_t value) {
  if (value >= 0) {
    if (value < 128)
      return put(out, value, 0, 0);
    if (value <= UINT8_MAX)
      return put(out, 0xcc, value, 1);
    if (value <= UINT16_MAX)
      return put(out, 0xcd, value, 2);
    return value <= UINT32_MAX ? put(out, 0xce, value, 4) : put(out, 0xcf, value, 8);
  }
  if (value >= -32)
    return put(out, value, 0, 0);
  if (value >= INT8_MIN)
    return put(out, 0xd0, value, 1);
  if (value >= INT16_MIN)
    return put(out, 0xd1, value, 2);
  return value >= INT32_MIN ? put(out, 0xd2, value, 4) : put(out, 0xd3, value, 8);
}

static uint64_t kernel(int passes, int shape) {
  static struct {
    int64_t time, kind, size, change;
  } records[RECORDS];
  static uint8_t packed[RECORDS * FIELDS * 9];
  for (int i = 0; i < RECORDS; i++) {
    records[i].time = 1700000000000 + below(1U << 30);
    records[i].kind = below(shape ? 40 : 12);
    records[i].size = 300 + below(shape ? 9000 : 1200);
    records[i].change = -200 - (int64_t)below(5000);
  }
  uint64_t sum = 0;
  for (int batch = 0; batch < passes * 6000; batch++) {
    uint8_t *out = packed;
    for (uint32_t i = below(16); i < RECORDS; i++) {
      out = pack(out, records[i].time);
      out = pack(out, records[i].kind);
      out = pack(out, records[i].size);
      out = pack(out, records[i].change);
    }
    sum = digest(sum, out - 16, 16);
  }
  return sum;
}
