/* Writes the report's data about dead writes and traces. */
#ifndef INSTR_REPORT_EXTRAS_H
#define INSTR_REPORT_EXTRAS_H

#include "report/subject.h"

void write_report_extras(json_writer *json, const report_subject *subject);

#endif
