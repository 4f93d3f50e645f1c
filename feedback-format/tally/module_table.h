/* A module table tells the reader how to turn a module's counters into records. The plugin builds
 * one, the program carries it, and the runtime copies it into the tally file.
 *
 * There are two steps, each a list of sums. A body is a function of the optimised program: its sums
 * give the count of each of its blocks and edges from its counters. Those add up to the slots of
 * the source functions that were inlined into it. A source function's sums then give its records
 * from its slots.
 *
 * Sums wrap like signed numbers. A frame that was in flight when the counters were read can make
 * one negative; a record then gets 0. */
#ifndef FB_TALLY_MODULE_TABLE_H
#define FB_TALLY_MODULE_TABLE_H

#include <instr/feedback.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A list of sums, which defines numbered terms. Term 0 is zero, terms 1 to input_count are the
 * inputs, and each sum is the next term. An operand is the number of an earlier term, negated if
 * that term is to be subtracted. */
typedef struct {
  uint32_t input_count;
  uint32_t sum_count;
  const uint32_t *operand_counts; /* The number of operands of each sum. */
  const int32_t *operands;        /* The operands of all the sums, concatenated. */
} fb_sums;

/* A function as it is in the source. In `tables`, every count of a record or an entry is the number
 * of a term in `sums`, whose inputs are the function's slots. Records with FB_RECORD_OPEN have no
 * entries here. */
typedef struct {
  fb_identity identity;
  const char *label_file; /* The file name in the function's label as a call target. */
  uint32_t invocations;   /* The term that counts its invocations. */
  uint32_t table_count;
  const fb_table *tables;
  fb_sums sums;
} fb_source_function;

/* Says that the body's term `term` is added to slot `slot`. Slots are numbered from 0. */
typedef struct {
  uint32_t slot;
  uint32_t term;
} fb_slot_feed;

typedef enum {
  FB_FEED_VALUE_TABLE,  /* `source` is one of the module's value tables. */
  FB_FEED_TARGET_TABLE, /* `source` is one of the module's target tables. */
  /* The optimiser knew the value, which is `constant`. `source` is the term that counts it. */
  FB_FEED_CONSTANT,
  FB_FEED_ESTIMATE /* Marks the record as estimated if the term `source` is positive. */
} fb_feed_kind;

/* Says where one open record gets entries from, or when a record of any kind is marked as
 * estimated. */
typedef struct {
  uint32_t table;
  uint32_t record;
  fb_feed_kind kind;
  uint32_t source;
  fb_entry constant;
} fb_record_feed;

typedef struct {
  uint32_t function; /* Index into fb_module.functions. */
  uint32_t call;
} fb_module_frame;

/* One copy of a source function within a body. If its depth is 0, its counts go to the function but
 * to none of its inlined copies. */
typedef struct {
  uint32_t function;
  uint32_t depth;
  uint32_t slot_feed_count;
  uint32_t record_feed_count;
  const fb_module_frame *stack; /* The inline stack, innermost call first. */
  const fb_slot_feed *slot_feeds;
  const fb_record_feed *record_feeds;
} fb_body_copy;

/* A function as it is after inlining. The inputs of `sums` are the module's counters from
 * first_counter on. A counter that no sum or feed refers to is ignored, so it may hold anything,
 * such as a sampler's state.
 *
 * If there is a gap between the previous body's inputs and first_counter, the word before
 * first_counter is a stamp. It records when the first copy's function first ran; see
 * __instr_enter. */
typedef struct {
  uint32_t first_counter;
  uint32_t copy_count;
  fb_sums sums;
  const fb_body_copy *copies;
} fb_body;

typedef struct {
  const char *source; /* The main source file. */
  uint32_t function_count;
  uint32_t body_count;
  const fb_source_function *functions;
  const fb_body *bodies;
} fb_module;

/* Returns the hash by which a function is known in the number of a site; see abi/heap_abi.h. */
uint64_t fb_site_function(const fb_identity *identity);

/* Encodes and compresses a module table. The caller frees *bytes. *hash receives the XXH3-64 of the
 * bytes. */
fb_status fb_module_encode(const fb_module *module, uint8_t **bytes, size_t *size, uint64_t *hash);

#ifdef __cplusplus
}
#endif
#endif
