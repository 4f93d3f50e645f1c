/* The time that perf measured, for the report. */
#ifndef INSTR_REPORT_TIMES_H
#define INSTR_REPORT_TIMES_H

#include "report/subject.h"

/* Fills in the subject's samples from its perf files. On failure, prints why and returns false. */
bool read_times(report_subject *subject);

/* Writes the member `time`, if there are samples. page/time.js names its fields. */
void write_report_times(json_writer *json, const report_subject *subject);

#endif
