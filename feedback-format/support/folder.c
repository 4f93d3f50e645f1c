#include "support/folder.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool fb_has_suffix(const char *name, const char *suffix) {
  size_t length = strlen(name);
  return length >= strlen(suffix) && strcmp(name + length - strlen(suffix), suffix) == 0;
}

bool fb_is_listed(const char *name) {
  return name[0] != '.' && !fb_has_suffix(name, ".tmp");
}

static int is_visible(const struct dirent *member) {
  return fb_is_listed(member->d_name);
}

static bool add_path(fb_listing *listing, const char *folder, const char *name) {
  const char *slash = !*folder || fb_has_suffix(folder, "/") ? "" : "/";
  if (asprintf(&listing->paths[listing->count], "%s%s%s", folder, slash, name) < 0)
    return false;
  listing->count++;
  return true;
}

fb_problem fb_list_folder(const char *path, const char *suffix, fb_listing *listing) {
  *listing = (fb_listing){0};
  struct dirent **members = NULL;
  int count = scandir(path, &members, is_visible, versionsort);
  if (count < 0 && errno != ENOTDIR)
    return fb_system_problem();
  listing->is_folder = count >= 0;
  listing->paths = (char **)calloc(count > 0 ? (size_t)count : 1, sizeof(char *));
  bool complete = listing->paths && (listing->is_folder || add_path(listing, "", path));
  for (int i = 0; i < count; i++) {
    if (complete && fb_has_suffix(members[i]->d_name, suffix))
      complete = add_path(listing, path, members[i]->d_name);
    free(members[i]);
  }
  free((void *)members);
  if (complete)
    return NULL;
  fb_listing_free(listing);
  return fb_no_memory;
}

void fb_listing_free(fb_listing *listing) {
  for (size_t i = 0; i < listing->count; i++)
    free(listing->paths[i]);
  free((void *)listing->paths);
  *listing = (fb_listing){0};
}
