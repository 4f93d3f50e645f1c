/* Writes the report's data about functions: their lines, calls, sites and blocks. */
#ifndef INSTR_REPORT_FUNCTIONS_H
#define INSTR_REPORT_FUNCTIONS_H

#include "report/subject.h"

void write_report_functions(json_writer *json, const report_subject *subject);

#endif
