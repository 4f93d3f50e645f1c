/* One view of every site that decides where control goes: as outcomes, each with a count.
 *
 *   branch         true, false
 *   loop           a trip, an exit through the test
 *   short circuit  the left operand settles it, the right one is evaluated
 *   switch         each case, the default
 *   computed goto  each label
 *   indirect call  each target that was seen
 *   Open64's edge  itself; it has no label
 */
#ifndef INSTR_ANALYSIS_OUTCOMES_H
#define INSTR_ANALYSIS_OUTCOMES_H

#include <instr/feedback.h>

/* 0 for any other kind. */
uint32_t count_outcomes(uint32_t kind, const fb_record *record);
uint64_t outcome_count(uint32_t kind, const fb_record *record, uint32_t outcome);
uint64_t sum_outcomes(uint32_t kind, const fb_record *record);

/* Open64's files leave some counts unknown. They read as 0. */
bool are_outcomes_known(uint32_t kind, const fb_record *record);

/* Such as "true" or "case 4". The caller frees it. */
char *outcome_label(uint32_t kind, const fb_record *record, uint32_t outcome);

/* Such as "branch" or "&&". */
const char *decision_label(uint32_t kind, const fb_record *record);

/* A case or a value in decimal. The caller frees it. */
char *entry_text(const fb_record *record, const fb_entry *entry);

#endif
