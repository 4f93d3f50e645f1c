/* Reads a module table. Every index in the result is in range, so solving needs no checks. */
#ifndef FB_TALLY_MODULE_DECODE_H
#define FB_TALLY_MODULE_DECODE_H

#include "abi/counters_abi.h"
#include "model/table_layout.h"
#include "support/string_table.h"
#include "tally/module_table.h"

typedef struct {
  fb_layout layout;
  const uint32_t *terms; /* The term that gives each cell's count. */
} fb_decoded_table;

typedef struct {
  fb_identity identity;
  const char *label_file;
  uint32_t invocations;
  uint32_t table_count;
  const fb_decoded_table *tables;
  fb_sums sums;
  uint64_t weight; /* A measure of the work and memory that one inlined copy of it costs. */
} fb_decoded_function;

typedef struct {
  const char *source;
  uint32_t function_count;
  uint32_t body_count;
  const fb_decoded_function *functions;
  const fb_body *bodies;
} fb_decoded_module;

static inline uint64_t fb_term_count(const fb_sums *sums) {
  return UINT64_C(1) + sums->input_count + sums->sum_count;
}

/* `bytes` has header->table_size bytes. The result lives in `arena`, and its strings in `pool`. */
fb_problem fb_module_decode(const struct instr_tally_module *header, const uint8_t *bytes,
                            fb_arena *arena, fb_string_pool *pool, fb_decoded_module *module);

#endif
