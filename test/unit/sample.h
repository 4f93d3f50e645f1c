/* A small module that tests can alter. `leaf` has one branch, one divisor and one indirect call. It
 * has a body of its own, and is also inlined into `main`, where its divisor is known to be 8. */
#ifndef TEST_SAMPLE_H
#define TEST_SAMPLE_H

#include "forge.h"

/* The counters of the two bodies. In each, the branch's false count is the calls minus its true
 * count. */
enum { OWN_CALLS, OWN_TRUE, OWN_DIVISIONS, OWN_ICALLS };
enum { MAIN_CALLS = 4, INLINED_CALLS, INLINED_TRUE, NOT_A_COUNT };

enum { SAMPLE_MAIN_CHECKSUM = 22 };

typedef struct {
  fb_module module;
  fb_source_function functions[2];
  /* The branch, icall, value and block tables of `leaf`, then the call table of `main`. */
  fb_table tables[5];
  fb_record branch, icall, value, call, blocks[3];
  fb_entry edges[2];
  fb_body bodies[2];
  fb_body_copy copies[3]; /* These are `leaf`, `main`, and `leaf` inlined into `main`. */
} sample;

void make_sample(sample *out);

/* Returns a shard with counts, values and call targets for the sample module. */
forged_shard sample_shard(void);

/* These labels declare sample_shard() to be the words of hand-written probes, with tables of most
 * kinds. */
extern const char sample_declarations[];
extern const size_t sample_declarations_size;

struct instr_cell value_cell(int64_t value, uint64_t hits);
void set_target(struct instr_target_table *table, size_t cell, const char *name, const char *file,
                uint64_t hits);

#endif
