/* How a chunk's events are packed.
 *
 * A site is predicted to be the one that last followed the site before it, and a value to be that
 * site's last. So an event becomes two 32-bit numbers that are mostly small: the site XOR its
 * prediction, and the value's step, with its sign in the lowest bit. A step that does not fit sets
 * INSTR_FAR_STEP in the first, and what is missing from its upper half goes in a list of its own.
 *
 * Events go in batches. Each has the first numbers, then the second, then that list. Four numbers
 * are a byte that says whether each has 0, 1, 2 or 4 bytes, and then those bytes, which a processor
 * can pack with one shuffle (Lemire, Kurz and Rupp, "Stream VByte", 2018). The last four are
 * padded. A thread's predictor runs on from one of its chunks to the next. */
#ifndef INSTR_ABI_TRACE_CODEC_H
#define INSTR_ABI_TRACE_CODEC_H

#include "abi/trace_abi.h"

enum { INSTR_PREDICTIONS = 2048, INSTR_BATCH = 256, INSTR_MAX_PACKED_EVENT = 13 };

#define INSTR_FAR_STEP UINT32_C(0x80000000)

/* Starts zeroed. Sites index it modulo its size. */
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
