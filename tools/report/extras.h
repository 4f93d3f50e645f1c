/* Writes the report's data about dead writes and traces. */
#ifndef INSTR_REPORT_EXTRAS_H
#define INSTR_REPORT_EXTRAS_H

#include "report/subject.h"

/* Fills in `repeats` from the feedback folders. The extras must be open. */
void open_repeats(report_options *options);

void write_report_extras(json_writer *json, const report_subject *subject);

#endif
