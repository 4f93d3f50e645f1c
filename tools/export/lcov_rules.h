/* From release 2.3, genhtml refuses a tracefile that breaks one of these rules:
 *
 *  1. A line ran if a function that starts on it did, or if a decision on it was made.
 *  2. If a line that has decisions ran, one of them was made.
 *  3. If no function that starts on a line ran, no line did before the next function starts.
 *
 * True counts break the last two whenever code that never ran shares lines with code that did, as
 * an uncalled lambda does. Such a decision or function is listed on a nearby line instead, so that
 * it still counts as not covered. */
#ifndef INSTR_EXPORT_LCOV_RULES_H
#define INSTR_EXPORT_LCOV_RULES_H

#include "export/lcov_facts.h"

/* Takes what collect_facts() returned, and keeps it sorted. */
void make_consistent(fact_list *facts);

#endif
