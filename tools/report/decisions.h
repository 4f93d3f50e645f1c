/* What instr and LLVM decided in an optimised build: one verdict for each call, loop or site. */
#ifndef INSTR_REPORT_DECISIONS_H
#define INSTR_REPORT_DECISIONS_H

#include "report/subject.h"

/* Keeps the decisions that describe the final program, and puts the hottest first. */
void settle_decisions(decision_list *list);

/* Writes the member `decisions`, if the report has a build. */
void write_report_decisions(json_writer *json, const report_subject *subject);

/* Prints `count` of the hottest in a settled list. */
void print_decisions(const decision_list *list, uint64_t count);

#endif
