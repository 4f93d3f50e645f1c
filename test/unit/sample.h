/* A small module that tests can alter. `leaf` has one branch, one divisor and one indirect call. It
 * has a body of its own, and is also inlined into `main`, where its divisor is known to be 8. */
#ifndef TEST_SAMPLE_H
#define TEST_SAMPLE_H

#include "forge.h"

/* The counters of the two bodies. In each, the false count is the calls less the true count. */
enum { OWN_CALLS, OWN_TRUE, OWN_DIVISIONS, OWN_ICALLS };
enum { MAIN_CALLS = 4, INLINED_CALLS, INLINED_TRUE, NOT_A_COUNT };

enum { SAMPLE_MAIN_CHECKSUM = 22 };

typedef struct {
  fb_module module;
  fb_source_function functions[2];
  fb_table tables[5]; /* Branch, icall, value and block of `leaf`, then the call of `main`. */
  fb_record branch, icall, value, call, blocks[3];
  fb_entry edges[2];
  fb_body bodies[2];
  fb_body_copy copies[3]; /* leaf, main, and leaf in main. */
} sample;

void make_sample(sample *out);

/* Something of everything. */
forged_block sample_block(void);

/* Labels that make sample_block() the words of a declared module, with tables of most kinds. */
extern const char sample_declarations[];
extern const size_t sample_declarations_size;

struct instr_cell value_cell(int64_t value, uint64_t hits);
void set_target(struct instr_target_table *table, size_t cell, const char *name, const char *file,
                uint64_t hits);

#endif
