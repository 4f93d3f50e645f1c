#include "trace/pack.h"

#include "os/strings.h"

#include <tmmintrin.h>

typedef uint32_t loose_number __attribute__((aligned(1), may_alias));

static bool can_shuffle;
/* Four numbers are packed after one byte that gives their sizes. For each value of that byte, these
 * give the shuffle that keeps the right bytes, and the packed length including that byte. */
static __m128i shuffles[256];
static uint8_t lengths[256];

void packing_start(void) {
  can_shuffle = arch_can_shuffle();
  for (unsigned sizes = 0; sizes < 256; sizes++) {
    unsigned length = 0;
    for (unsigned i = 0; i < 4; i++)
      for (unsigned byte = 0; byte < instr_packed_size(sizes, i); byte++)
        ((char *)&shuffles[sizes])[length++] = (char)(4 * i + byte);
    lengths[sizes] = (uint8_t)(1 + length);
  }
}

static uint8_t *pack_plainly(const uint32_t *numbers, size_t count, bool are_signed, uint8_t *out) {
  for (size_t first = 0; first < count; first += 4) {
    uint8_t *sizes = out++;
    *sizes = 0;
    for (unsigned i = 0; i < 4; i++) {
      uint32_t number = numbers[first + i];
      if (are_signed)
        number = number << 1 ^ -(number >> 31);
      *sizes |= (uint8_t)(((number > 0) + (number > 0xff) + (number > 0xffff)) << 2 * i);
      *(loose_number *)out = number;
      out += instr_packed_size(*sizes, i);
    }
  }
  return out;
}

ARCH_USES_SHUFFLE static inline __m128i load_four(const uint32_t *numbers, bool are_signed) {
  __m128i four = _mm_loadu_si128((const __m128i *)numbers);
  return are_signed ? _mm_xor_si128(_mm_add_epi32(four, four), _mm_srai_epi32(four, 31)) : four;
}

ARCH_USES_SHUFFLE static inline uint8_t *put_four(__m128i four, size_t sizes, uint8_t *out) {
  *out = (uint8_t)sizes;
  _mm_storeu_si128((__m128i *)(out + 1), _mm_shuffle_epi8(four, shuffles[sizes]));
  return out + lengths[sizes];
}

/* Returns the two bytes that give the sizes of eight numbers. */
ARCH_USES_SHUFFLE static inline size_t sizes_of_eight(__m128i low, __m128i high) {
  /* Each half of a number becomes a byte: 0, 1 if only its first byte is used, and else 255. */
  __m128i ones = _mm_set1_epi8(1);
  __m128i halves = _mm_packus_epi16(_mm_min_epu8(low, ones), _mm_min_epu8(high, ones));
  __m128i codes = _mm_min_epi16(_mm_min_epu8(halves, _mm_set1_epi16(0x0102)), _mm_set1_epi16(3));
  /* The product has a code's two bits at the top of its two bytes. */
  return (size_t)_mm_movemask_epi8(_mm_mullo_epi16(codes, _mm_set1_epi16(0x4080)));
}

__attribute__((always_inline)) ARCH_USES_SHUFFLE static inline uint8_t *
pack_by_shuffling(const uint32_t *numbers, size_t count, bool are_signed, uint8_t *out) {
  size_t first = 0;
#pragma GCC unroll 2
  for (; first + 8 <= count; first += 8) {
    __m128i low = load_four(numbers + first, are_signed);
    __m128i high = load_four(numbers + first + 4, are_signed);
    size_t sizes = sizes_of_eight(low, high);
    out = put_four(high, sizes >> 8, put_four(low, sizes & 0xff, out));
  }
  return pack_plainly(numbers + first, count - first, are_signed, out);
}

ARCH_USES_SHUFFLE static uint8_t *pack_batch_by_shuffling(const struct packer *packer, size_t count,
                                                          uint8_t *out) {
  return pack_by_shuffling(packer->steps, count, true,
                           pack_by_shuffling(packer->surprises, count, false, out));
}

/* Replaces each event's site and value by their differences from the predictions. Returns the
 * number of differences that need more than 32 bits. */
static size_t predict(struct packer *packer, const struct instr_event *events, size_t count) {
  struct instr_predictor *predictor = &packer->predictor;
  size_t previous = predictor->previous;
  size_t far = 0;
#pragma GCC unroll 4
  for (size_t i = 0; i < count; i++) {
    uint32_t site = events[i].site;
    uint64_t value = events[i].value;
    uint32_t surprise = site ^ predictor->successors[previous];
    predictor->successors[previous] = site;
    previous = site % INSTR_PREDICTIONS;
    uint64_t step = value - predictor->values[previous];
    predictor->values[previous] = value;
    uint64_t near = (uint64_t)(int64_t)(int32_t)step;
    if (__builtin_expect(step != near, 0)) {
      packer->far_steps[far++] = (uint32_t)((step - near) >> 32);
      surprise |= INSTR_FAR_STEP;
    }
    packer->surprises[i] = surprise;
    packer->steps[i] = (uint32_t)step;
  }
  predictor->previous = (uint32_t)previous;
  return far;
}

uint8_t *pack_events(struct packer *packer, const struct instr_event *events, size_t count,
                     uint8_t *out) {
  for (size_t done = 0; done < count; done += INSTR_BATCH) {
    size_t batch = count - done < INSTR_BATCH ? count - done : INSTR_BATCH;
    size_t far = predict(packer, events + done, batch);
    out = can_shuffle ? pack_batch_by_shuffling(packer, batch, out)
                      : pack_plainly(packer->steps, batch, true,
                                     pack_plainly(packer->surprises, batch, false, out));
    if (far)
      bytes_copy(out, packer->far_steps, far * sizeof(uint32_t));
    out += far * sizeof(uint32_t);
  }
  return out;
}
