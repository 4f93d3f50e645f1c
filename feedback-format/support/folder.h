/* Lists the files of a feedback folder. */
#ifndef FB_SUPPORT_FOLDER_H
#define FB_SUPPORT_FOLDER_H

#include "support/error.h"

typedef struct {
  char **paths; /* Each starts with the folder's path. Numbers in names sort by value. */
  size_t count;
  bool is_folder;
} fb_listing;

/* Lists the members of a folder whose names end in `suffix`, which may be "". Hidden files are left
 * out, and so are those that end in .tmp, which their writer has not finished. If `path` is no
 * folder, it is listed alone, whatever its name. After a problem, the listing is empty. */
fb_problem fb_list_folder(const char *path, const char *suffix, fb_listing *listing);
void fb_listing_free(fb_listing *listing);

/* Returns whether a member of this name would be listed. */
bool fb_is_listed(const char *name);

bool fb_has_suffix(const char *name, const char *suffix);

#endif
