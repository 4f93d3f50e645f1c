#include "support/tuning_files.h"

#include "abi/counters_abi.h"
#include "support/folder.h"
#include "support/text.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const char suffix[] = ".tuning";

char *tuning_file_for(const char *feedback_file) {
  size_t length = strlen(feedback_file);
  if (fb_has_suffix(feedback_file, INSTR_FILE_SUFFIX))
    length -= strlen(INSTR_FILE_SUFFIX);
  return formatted("%.*s%s", (int)length, feedback_file, suffix);
}

bool find_tuning_files(const char *feedback, path_list *found) {
  fb_listing listing;
  /* A problem leaves the listing empty. Whoever reads the feedback reports it. */
  fb_list_folder(feedback, suffix, &listing);
  bool is_folder = listing.is_folder;
  for (size_t i = 0; is_folder && i < listing.count; i++)
    append_new_path(found, listing.paths[i]);
  fb_listing_free(&listing);
  if (is_folder)
    return true;
  char *path = tuning_file_for(feedback);
  bool exists = lstat(path, &(struct stat){0}) == 0;
  if (exists)
    append_new_path(found, path);
  free(path);
  return exists;
}
