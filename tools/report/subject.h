/* What a report is about. The page is a fixed viewer, from page/, and one JSON object with the
 * data. That refers to a function by its index in graph.nodes, and to a file by its index in
 * graph.files. */
#ifndef INSTR_REPORT_SUBJECT_H
#define INSTR_REPORT_SUBJECT_H

#include "analysis/call_graph.h"
#include "report/perf_samples.h"
#include "report/remark_files.h"
#include "support/json.h"
#include "trace/costs.h"
#include "trace/waste.h"

typedef struct {
  bool without_source;
  char **path_maps; /* Each is OLD=NEW. */
  size_t path_map_count;
  uint64_t decisions_to_print;
  path_list feedback;
  path_list remark_files;
  path_list perf_files;
  extras extras;
  const fb_dead_writes *repeats[WASTE_KINDS]; /* Dead writes are among the extras. */
} report_options;

typedef struct {
  fb_profile *profile;
  call_graph graph;
  const report_options *options;
  struct source *sources; /* By file number. NULL if nothing in the report needs them. */
  place_index places;
  decision_list decisions;
  perf_samples samples;
} report_subject;

#endif
