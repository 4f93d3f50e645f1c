#include "link/remark_files.h"

#include "abi/remarks.h"
#include "support/folder.h"
#include "support/path_list.h"

#include <libiberty/libiberty.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void add_remark_options(word_list *words, const char *file) {
  if (!file)
    return;
  add_joined(words, "-plugin-opt=opt-remarks-filename=", file);
  ADD_WORDS(words, "-plugin-opt=opt-remarks-passes=" INSTR_REMARK_PASSES,
            "-plugin-opt=opt-remarks-format=yaml", "-plugin-opt=opt-remarks-with-hotness");
}

void remove_remark_files(const char *file) {
  if (!file)
    return;
  unlink(file);
  /* ThinLTO writes FILE.thin.N.yaml for each of its tasks. */
  const char *name = lbasename(file);
  char *folder = folder_of(file);
  char *start = concat(name, ".thin.", NULL);
  fb_listing listing;
  fb_list_folder(folder, ".yaml", &listing);
  for (size_t i = 0; i < listing.count; i++)
    if (strncmp(lbasename(listing.paths[i]), start, strlen(start)) == 0)
      unlink(listing.paths[i]);
  fb_listing_free(&listing);
  free(start);
  free(folder);
}
