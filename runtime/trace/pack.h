/* Packs events as trace_codec.h says. Most of a memory trace's time goes here. */
#ifndef INSTR_RUNTIME_TRACE_PACK_H
#define INSTR_RUNTIME_TRACE_PACK_H

#include "abi/trace_codec.h"

#include <stddef.h>

/* The packer may overwrite this many bytes beyond the end of its output. */
enum { PACKING_SLACK = 32 };

struct packer {
  struct instr_predictor predictor;
  uint32_t surprises[INSTR_BATCH];
  uint32_t steps[INSTR_BATCH];
  uint32_t far_steps[INSTR_BATCH];
};

/* Must be called once before pack_events. */
void packing_start(void);

/* Returns the end of the output. */
uint8_t *pack_events(struct packer *packer, const struct instr_event *events, size_t count,
                     uint8_t *out);

#endif
