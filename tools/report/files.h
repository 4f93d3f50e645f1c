/* Writes the report's data about source files, with their text. */
#ifndef INSTR_REPORT_FILES_H
#define INSTR_REPORT_FILES_H

#include "report/subject.h"

void write_report_files(json_writer *json, const report_subject *subject);

#endif
