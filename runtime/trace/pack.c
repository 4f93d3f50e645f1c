#include "trace/pack.h"

#include "os/strings.h"

typedef uint32_t loose_number __attribute__((aligned(1), may_alias));
typedef uint32_t four_numbers __attribute__((vector_size(16), aligned(1), may_alias));
typedef int32_t four_signed __attribute__((vector_size(16)));
typedef char sixteen_bytes __attribute__((vector_size(16)));

static bool can_shuffle;
/* Four numbers are packed after one byte that gives their sizes. For each value of that byte, these
 * give the shuffle that keeps the right bytes, and the packed length including that byte. */
static sixteen_bytes shuffles[256];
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

ARCH_USES_SHUFFLE static uint8_t *pack_by_shuffling(const uint32_t *numbers, size_t count,
                                                    bool are_signed, uint8_t *out) {
  const sixteen_bytes low_bytes = {0, 4, 8, 12};
#pragma GCC unroll 2
  for (size_t first = 0; first < count; first += 4) {
    four_numbers four = *(const four_numbers *)(numbers + first);
    if (are_signed)
      four = four << 1 ^ (four_numbers)((four_signed)four >> 31);
    /* A comparison that holds gives -1. The product brings the four codes into its top byte. */
    four_signed codes = 3 + (four == 0) + (four >> 8 == 0) + (four >> 16 == 0);
    uint32_t gathered = ((four_numbers)ARCH_SHUFFLE((sixteen_bytes)codes, low_bytes))[0];
    uint32_t sizes = gathered * 0x01041040 >> 24;
    *out = (uint8_t)sizes;
    *(four_numbers *)(out + 1) = (four_numbers)ARCH_SHUFFLE((sixteen_bytes)four, shuffles[sizes]);
    out += lengths[sizes];
  }
  return out;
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
    out = (can_shuffle ? pack_by_shuffling : pack_plainly)(packer->surprises, batch, false, out);
    out = (can_shuffle ? pack_by_shuffling : pack_plainly)(packer->steps, batch, true, out);
    if (far)
      bytes_copy(out, packer->far_steps, far * sizeof(uint32_t));
    out += far * sizeof(uint32_t);
  }
  return out;
}
