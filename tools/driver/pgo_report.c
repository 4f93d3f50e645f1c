#include "driver/pgo_report.h"

#include "support/command.h"
#include "support/file.h"
#include "support/folder.h"
#include "support/gzip_file.h"
#include "support/messages.h"
#include "support/process.h"
#include "support/text.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static char *beside_feedback(const work_folder *work, const char *name) {
  return formatted("%.*s%s", (int)(basename(work->feedback) - work->feedback), work->feedback,
                   name);
}

bool start_saving_remarks(work_folder *work) {
  remove_scratch_folder(beside_feedback(work, "remarks"));
  char *folder = beside_feedback(work, "remarks");
  bool is_made = mkdir(folder, S_IRWXU) == 0 || fail_on(folder);
  work->remarks_flag = formatted("-fplugin-arg-instr-remarks=%s", folder);
  free(folder);
  return is_made;
}

bool stop_saving_remarks(work_folder *work) {
  free(work->remarks_flag);
  work->remarks_flag = NULL;
  char *folder = beside_feedback(work, "remarks");
  fb_listing files;
  fb_list_folder(folder, ".yaml", &files);
  for (size_t i = 0; i < files.count; i++)
    if (!gzip_file(files.paths[i]))
      chmod(files.paths[i], FB_FILE_MODE); /* LLVM goes by the umask alone. */
  fb_listing_free(&files);
  free(folder);
  return write_compilers(work, "--use", work->feedback);
}

void finish_with_report(const work_folder *work) {
  char *instr = formatted("%s/bin/instr", work->tools.prefix);
  char *folder = beside_feedback(work, "remarks");
  char *report = beside_feedback(work, "report.html");
  char *log = beside_feedback(work, "report.log");
  bool has_remarks = count_files(folder, "") > 0;
  char *words[] = {
      instr, "report", "--top=5", "-o", report, work->feedback, has_remarks ? folder : NULL, NULL};
  fflush(stdout);
  /* Its warnings are about generated sources, and the page repeats them. */
  mode_t mask = umask(S_IWGRP | S_IWOTH);
  umask(mask | S_IWGRP | S_IWOTH);
  int status = run_program(words, NULL, log);
  umask(mask);
  if (status == 0) {
    fputs("== The report is in ", stdout);
    print_text(stdout, report);
    putchar('\n');
  } else {
    char *message = formatted("the report could not be written; %s says why", log);
    print_warning(message);
    free(message);
  }
  free(log);
  free(report);
  free(folder);
  free(instr);
}
