/* Reads LLVM's remark files, and keeps what they say about code that ran in training. */
#ifndef INSTR_REPORT_REMARK_FILES_H
#define INSTR_REPORT_REMARK_FILES_H

#include "analysis/places.h"
#include "support/path_list.h"

typedef enum { BY_INSTR, BY_INLINER, BY_VECTORISER, BY_CALL_PROMOTION, DECIDERS } decider;

/* What one pass did, or did not do, to one copy of some code. */
typedef struct {
  place where; /* Its `executions` are those of the call or the loop, where that is known. */
  uint32_t column;
  decider by;
  char *subject; /* Tells apart one pass's decisions at one column, as by their callees. */
  char *text;
  bool is_missed;
  bool is_from_link;
  bool is_provisional; /* It is about machine code that a link with LTO discards. */
  uint64_t hotness;    /* How often this copy ran, or 0 if that is not known. */
} decision;

typedef struct {
  decision *items;
  size_t count;
} decision_list;

/* Whether the name is that of a compilation's or a link's remarks. */
bool is_remark_file(const char *path);

/* On failure, prints why and returns false. Either way the caller frees *found. */
bool read_remark_files(const path_list *files, const place_index *places, decision_list *found);
void free_decisions(decision_list *list);

#endif
