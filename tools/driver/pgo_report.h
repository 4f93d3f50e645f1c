/* The report with which `instr pgo` ends, and the remarks that it is made from. */
#ifndef INSTR_DRIVER_PGO_REPORT_H
#define INSTR_DRIVER_PGO_REPORT_H

#include "driver/pgo_work.h"

/* Has the builds that follow save their remarks, in an empty folder. Each prints why it failed. */
bool start_saving_remarks(work_folder *work);

/* Puts the compilers back as they were, so that later builds add nothing to that folder. */
bool stop_saving_remarks(work_folder *work);

/* Writes the report, and prints the hottest decisions and its path. A failure is only a warning. */
void finish_with_report(const work_folder *work);

#endif
