/* The parts of `instr report`. The page is a fixed viewer, from report/, and one JSON object. */
#ifndef INSTR_REPORT_H
#define INSTR_REPORT_H

#include "json.h"
#include "program.h"
#include "trace_costs.h"

typedef struct {
  bool without_source;
  char **path_maps; /* Each is OLD=NEW. */
  size_t path_map_count;
  extras extras;
} report_options;

typedef struct {
  fb_profile *profile;
  program_graph graph;
  const report_options *options;
} report_subject;

/* Each writes one member of the object, and is listed in report.c. Members refer to a function by
 * its index in graph.nodes, and to a file by its index in graph.files. */
void write_report_functions(json_writer *json, const report_subject *subject);
void write_report_files(json_writer *json, const report_subject *subject);
void write_report_extras(json_writer *json, const report_subject *subject);

#endif
