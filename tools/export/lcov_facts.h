/* What an lcov tracefile says: the count of each function, branch and line. Functions that share
 * source, as the instantiations of a template do, are summed on its lines and branches. */
#ifndef INSTR_EXPORT_LCOV_FACTS_H
#define INSTR_EXPORT_LCOV_FACTS_H

#include <instr/feedback.h>

/* In the order in which a file's section has them. */
typedef enum { FUNCTION, BRANCH, LINE } fact_type;

/* A branch is one outcome of a decision. A decision's branches come together, from outcome 0. */
typedef struct {
  fb_position position;
  fact_type type;
  const char *name; /* Of a function. */
  uint32_t kind;    /* Of a decision, as an fb_kind. */
  uint32_t repeat;  /* Tells apart decisions at one position, such as those within a macro. */
  uint32_t outcome;
  uint64_t count;
  bool was_reached; /* The decision was made at least once. */
} fact;

typedef struct {
  fact *items; /* The owner frees them. */
  size_t count;
} fact_list;

/* The result is sorted, and has each fact once. */
fact_list collect_facts(const fb_function *const *functions, size_t count);

/* Sorts by file and type, and then functions by name and the others by position. */
void sort_facts(fact_list *facts);

#endif
