#include "report/times.h"

#include "report/perf_lines.h"
#include "support/messages.h"
#include "support/process.h"
#include "support/text.h"

#include <string.h>

bool read_times(report_subject *subject) {
  const path_list *files = &subject->options->perf_files;
  if (!files->count)
    return true;
  perf_samples *samples = &subject->samples;
  char *scratch = make_scratch_folder();
  bool is_read = scratch != NULL;
  for (size_t i = 0; is_read && i < files->count; i++) {
    size_t first = samples->count;
    is_read = read_perf_file(files->paths[i], scratch, &subject->graph, samples);
    if (is_read)
      find_sampled_lines(samples->addresses + first, samples->count - first, files->paths[i],
                         scratch, &subject->places);
  }
  remove_scratch_folder(scratch);
  bool is_in_program = false;
  for (size_t i = 0; i < samples->count; i++)
    is_in_program |= samples->addresses[i]->where.owner != NULL;
  if (is_read && !is_in_program)
    print_warning(
        "no sample is in a function of the feedback; is the program stripped, or another?");
  return is_read;
}

/* `where` is NULL for code outside the program that has no known caller, and `outside` is NULL for
 * the program's own code. */
static void write_row(json_writer *json, const call_graph *graph, uint64_t weight,
                      const place *where, const sampled_address *outside) {
  write_open(json, NULL, '[');
  write_unsigned(json, NULL, weight);
  write_signed(json, NULL, where ? where->owner - graph->nodes : -1);
  write_unsigned(json, NULL, file_number(graph, where ? where->file : ""));
  write_unsigned(json, NULL, where ? where->line : 0);
  if (outside) {
    write_string(json, NULL, outside->symbol);
    write_owned_string(json, NULL, brief_name(outside->symbol));
    write_string(json, NULL, basename(outside->image));
  }
  write_close(json, ']');
}

void write_report_times(json_writer *json, const report_subject *subject) {
  const perf_samples *samples = &subject->samples;
  if (!samples->sample_count)
    return;
  write_open(json, "time", '{');
  write_string(json, "event", samples->event);
  write_unsigned(json, "samples", samples->sample_count);
  write_open(json, "rows", '[');
  for (size_t i = 0; i < samples->count; i++) {
    const sampled_address *item = samples->addresses[i];
    bool is_own = item->where.owner != NULL;
    if (item->weight)
      write_row(json, &subject->graph, item->weight, is_own ? &item->where : NULL,
                is_own ? NULL : item);
    for (size_t j = 0; j < item->call_count; j++)
      write_row(json, &subject->graph, item->calls[j].weight, &item->call_site,
                item->calls[j].callee);
  }
  write_close(json, ']');
  write_close(json, '}');
}
