/* Describes how the events of a trace chunk are packed.
 *
 * An event's site is predicted to be the one that followed the previous event's site last time, and
 * its value to be that site's last value. So an event becomes two 32-bit numbers that are mostly
 * small: the site XOR its prediction, and the step from the predicted value, with its sign in the
 * lowest bit. If a step does not fit, INSTR_FAR_STEP is set in the first number, and the rest of
 * the step's upper half goes in a separate list.
 *
 * Events are written in batches. A batch has all its first numbers, then all its second numbers,
 * and then that list. Each group of four numbers is a control byte, which says whether each has 0,
 * 1, 2 or 4 bytes, followed by those bytes. A processor can pack such a group with one shuffle
 * (Lemire, Kurz and Rupp, "Stream VByte", 2018). The last group is padded to four numbers. A
 * thread's predictor keeps its state from one of its chunks to the next. */
#ifndef INSTR_ABI_TRACE_CODEC_H
#define INSTR_ABI_TRACE_CODEC_H

#include "abi/trace_abi.h"

enum { INSTR_PREDICTIONS = 2048, INSTR_BATCH = 256, INSTR_MAX_PACKED_EVENT = 13 };

#define INSTR_FAR_STEP UINT32_C(0x80000000)

/* A predictor starts zeroed. It is indexed by a site's number modulo its size. */
struct instr_predictor {
  uint64_t values[INSTR_PREDICTIONS];
  uint32_t successors[INSTR_PREDICTIONS];
  uint32_t previous;
};

static inline unsigned instr_packed_size(unsigned sizes, unsigned index) {
  unsigned code = sizes >> 2 * index & 3;
  return code == 3 ? 4 : code;
}

#endif
