/* Tells the report's operands apart: feedback, the remark files of a build, and perf's samples. */
#ifndef INSTR_REPORT_INPUTS_H
#define INSTR_REPORT_INPUTS_H

#include "report/subject.h"

/* Adds `path`, or what it leads to, to the lists in `options`. */
void add_report_input(report_options *options, const char *path);

#endif
