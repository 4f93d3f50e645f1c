#include "support/profile_siblings.h"

#include "abi/counters_abi.h"
#include "abi/profile_files.h"
#include "support/folder.h"
#include "support/text.h"

#include <libiberty/libiberty.h>
#include <stdlib.h>
#include <string.h>

path_list siblings_of(const char *path) {
  path_list found = {0};
  const char *name = lbasename(path);
  if (fb_has_suffix(name, INSTR_FILE_SUFFIX) || strstr(name, INSTR_SIBLING_MARK))
    return found;
  const char *extension = strrchr(name, '.') ? strrchr(name, '.') : strchr(name, '\0');
  int folder_length = (int)(name - path);
  char *folder = formatted("%.*s.", folder_length, path);
  char *start = formatted("%.*s" INSTR_SIBLING_MARK, (int)(extension - name), name);
  fb_listing listing;
  fb_list_folder(folder, extension, &listing);
  for (size_t i = 0; i < listing.count; i++) {
    const char *other = lbasename(listing.paths[i]);
    if (strncmp(other, start, strlen(start)) != 0)
      continue;
    const char *hash = other + strlen(start);
    char *sibling = formatted("%.*s%s", folder_length, path, other);
    if (strcmp(hash + strspn(hash, "0123456789abcdef"), extension) == 0)
      append_path(&found, sibling);
    free(sibling);
  }
  fb_listing_free(&listing);
  free(start);
  free(folder);
  return found;
}
