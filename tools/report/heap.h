#ifndef INSTR_REPORT_HEAP_H
#define INSTR_REPORT_HEAP_H

#include "report/subject.h"

/* Writes the member `heap`, if anything was allocated. */
void write_report_heap(json_writer *json, const report_subject *subject);

#endif
