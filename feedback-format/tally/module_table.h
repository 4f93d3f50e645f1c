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

/* Defines numbered terms. Term 0 is zero, terms 1 to input_count are the inputs, and each sum is
 * the next term. An operand is an earlier term's number, negated to subtract it. */
typedef struct {
  uint32_t input_count;
  uint32_t sum_count;
  const uint32_t *operand_counts; /* One per sum. */
  const int32_t *operands;        /* Those of all the sums, end to end. */
} fb_sums;

/* In `tables`, each record's counts and each entry's count are numbers of terms of `sums`, whose
 * inputs are the slots. Records with FB_RECORD_OPEN have no entries here. */
typedef struct {
  fb_identity identity;
  const char *label_file; /* The file part of its label as a call target. */
  uint32_t invocations;   /* A term. */
  uint32_t table_count;
  const fb_table *tables;
  fb_sums sums;
} fb_source_function;

/* Slot `slot`, counted from 0, gains the body's term `term`. */
typedef struct {
  uint32_t slot;
  uint32_t term;
} fb_slot_feed;

typedef enum {
  FB_FEED_VALUE_TABLE,  /* `source` is one of the module's value tables. */
  FB_FEED_TARGET_TABLE, /* `source` is one of the module's target tables. */
  FB_FEED_CONSTANT,     /* The optimiser knew the entry, `constant`; `source` is a term. */
  FB_FEED_ESTIMATE      /* Marks the record as estimated if the term `source` is positive. */
} fb_feed_kind;

/* Gives entries to one open record, or marks a record of any kind. */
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

/* One copy of a source function within a body. With depth 0 it counts for the function alone. */
typedef struct {
  uint32_t function;
  uint32_t depth;
  uint32_t slot_feed_count;
  uint32_t record_feed_count;
  const fb_module_frame *stack; /* Innermost call first. */
  const fb_slot_feed *slot_feeds;
  const fb_record_feed *record_feeds;
} fb_body_copy;

/* The inputs of `sums` are the module's counters from first_counter on. A counter that no sum or
 * feed names is ignored, so it may hold anything, such as a sampler's state.
 *
 * If first_counter lies beyond the inputs of the body before, the word before it is the stamp of
 * the first run of the first copy's function; see __instr_enter. */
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

/* Encodes and compresses a module table. The caller frees *bytes. *hash is their XXH3-64. */
fb_status fb_module_encode(const fb_module *module, uint8_t **bytes, size_t *size, uint64_t *hash);

#ifdef __cplusplus
}
#endif
#endif
