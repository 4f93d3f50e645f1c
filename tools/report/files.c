#include "report/files.h"

#include "report/sources.h"
#include "support/messages.h"
#include "support/text.h"

#include <stdlib.h>

static void warn_of(const char *path, const source *file) {
  char *message = NULL;
  if (file->problem)
    message = formatted("%s; its source is left out", file->problem);
  else if (file->mismatch)
    message = formatted("%s: changed since it was compiled: %s; its source is left out", path,
                        file->mismatch);
  else
    message = formatted("%s: modified after the feedback was written", path);
  print_warning(message);
  free(message);
}

static void write_file(json_writer *json, const char *path, const source *file) {
  const char *state = file->text ? "current" : "omitted";
  if (file->problem || file->mismatch)
    state = file->problem ? "missing" : "changed";
  else if (file->is_newer)
    state = "newer";
  write_break(json);
  write_open(json, NULL, '{');
  write_string(json, "path", path);
  write_string(json, "state", state);
  if (is_library_header(path))
    write_literal(json, "isLibrary", "true");
  if (file->problem || file->mismatch)
    write_string(json, "reason", file->problem ? file->problem : file->mismatch);
  else if (file->text)
    write_string(json, "text", file->text);
  write_close(json, '}');
}

void write_report_files(json_writer *json, const report_subject *subject) {
  enum { MOST_WARNINGS = 10 };
  static const source omitted;
  const call_graph *graph = &subject->graph;
  size_t warnings = 0;
  write_open(json, "files", '[');
  for (size_t i = 0; i < graph->file_count; i++) {
    const source *file = subject->options->without_source ? &omitted : &subject->sources[i];
    if ((file->problem || file->mismatch || file->is_newer) && ++warnings <= MOST_WARNINGS)
      warn_of(graph->files[i], file);
    write_file(json, graph->files[i], file);
  }
  write_close(json, ']');
  if (warnings > MOST_WARNINGS)
    fprintf(stderr, "instr: warning: the report lists %zu more such files\n",
            warnings - MOST_WARNINGS);
}
