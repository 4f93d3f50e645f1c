/* What the encoder and the decoder of module tables share. docs/format.md specifies the encoding.
 */
#ifndef FB_TALLY_MODULE_STREAMS_H
#define FB_TALLY_MODULE_STREAMS_H

#include "abi/lean_abi.h"
#include "support/streams.h"
#include "tally/module_table.h"

/* Tables of one group have similar numbers, so each group has streams of its own. */
enum { FB_GROUP_SITES, FB_GROUP_BLOCKS, FB_GROUP_CALLS, FB_GROUP_KEYS, FB_GROUPS };

enum {
  FB_STREAM_IDENTITIES = FB_STREAM_MAIN + 1,
  FB_STREAM_FINGERPRINTS,
  FB_STREAM_FUNCTION_SUMS,
  FB_STREAM_BODY_SUMS,
  FB_STREAM_PATHS,
  FB_STREAM_CALLERS,
  FB_STREAM_SLOTS,
  FB_STREAM_FED_TERMS,
  FB_STREAM_RECORD_FEEDS,
  /* A group's number is added to these three. */
  FB_STREAM_LAYOUTS,
  FB_STREAM_TERMS = FB_STREAM_LAYOUTS + FB_GROUPS,
  FB_STREAM_GUESSES = FB_STREAM_TERMS + FB_GROUPS,
  FB_MODULE_STREAMS = FB_STREAM_GUESSES + FB_GROUPS
};

/* A table starts with this byte, unless it is a single pack, as release 0.2.0 wrote. */
enum { FB_SPLIT_TABLE_MARK = 0 };

static inline unsigned fb_group_of(uint32_t kind) {
  if (kind == FB_BLOCK)
    return FB_GROUP_BLOCKS;
  if (kind == FB_CALL)
    return FB_GROUP_CALLS;
  return kind == INSTR_NAMELESS_TABLE ? FB_GROUP_KEYS : FB_GROUP_SITES;
}

/* Inputs and sums have numbers that are far apart, so each is written as a step from the last of
 * its own sort. */
typedef struct {
  uint64_t last[2];
} fb_term_steps;

static inline fb_term_steps fb_start_steps(const fb_sums *sums) {
  return (fb_term_steps){{0, sums->input_count}};
}

/* A copy's path lists the function and the call of each frame, from the outermost inwards, and then
 * the copy's own function. The copies of a body mostly share the start of their paths. */
static inline uint64_t fb_path_length(const fb_body_copy *copy) {
  return copy ? 2 * (uint64_t)copy->depth + 1 : 0;
}

static inline const uint32_t *fb_path_item(const fb_body_copy *copy, uint64_t index) {
  if (index / 2 == copy->depth)
    return &copy->function;
  const fb_module_frame *frame = &copy->stack[copy->depth - 1 - index / 2];
  return index % 2 ? &frame->call : &frame->function;
}

#endif
