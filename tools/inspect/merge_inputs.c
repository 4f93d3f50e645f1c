#include "inspect/merge_inputs.h"

#include "abi/counters_abi.h"
#include "abi/profile_files.h"
#include "support/command.h"
#include "support/dynamic_array.h"
#include "support/file.h"
#include "support/folder.h"
#include "support/messages.h"
#include "support/text.h"

#include <libiberty/libiberty.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

typedef struct {
  const char *path;
  uint64_t weight;
} named_input;

void add_input(merge_inputs *inputs, const char *path, uint64_t weight) {
  inputs->weights = with_room(inputs->weights, inputs->list.count, sizeof weight);
  inputs->weights[inputs->list.count] = weight;
  append_path(&inputs->list, path);
}

void free_inputs(merge_inputs *inputs) {
  free_paths(&inputs->list);
  free(inputs->weights);
}

/* ---- Siblings ---- */

/* Returns NAME.EXT for NAME.instr-HASH.EXT, and NULL for any other name. */
static char *eldest_of(const char *name) {
  const char *mark = strstr(name, INSTR_SIBLING_MARK);
  if (!mark)
    return NULL;
  const char *hash = mark + strlen(INSTR_SIBLING_MARK);
  const char *extension = hash + strspn(hash, "0123456789abcdef");
  char *eldest = formatted("%.*s%s", (int)(mark - name), name, extension);
  const char *dot = strrchr(eldest, '.');
  if (strcmp(dot ? dot : "", extension) == 0 && strcmp(extension, INSTR_FILE_SUFFIX) != 0)
    return eldest;
  free(eldest);
  return NULL;
}

static int by_path(const void *left, const void *right) {
  return strcmp(((const named_input *)left)->path, ((const named_input *)right)->path);
}

/* The number of items before `path` in a sorted list. */
static size_t rank_of(const named_input *named, size_t count, const char *path) {
  size_t first = 0;
  while (first < count) {
    size_t middle = first + (count - first) / 2;
    if (strcmp(named[middle].path, path) < 0)
      first = middle + 1;
    else
      count = middle;
  }
  return first;
}

static void add_sibling(merge_inputs *inputs, const named_input *named, size_t count,
                        const char *folder, const char *name) {
  char *eldest_name = eldest_of(name);
  if (!eldest_name)
    return;
  int length = (int)strlen(folder) - 1;
  char *eldest = formatted("%.*s%s", length, folder, eldest_name);
  char *path = formatted("%.*s%s", length, folder, name);
  if (!bsearch(&(named_input){path, 0}, named, count, sizeof *named, by_path))
    for (size_t i = rank_of(named, count, eldest); i < count && !strcmp(named[i].path, eldest); i++)
      add_input(inputs, path, named[i].weight);
  free(path);
  free(eldest);
  free(eldest_name);
}

/* Each folder is listed once, however many of its files are named. */
void add_siblings(merge_inputs *inputs) {
  size_t count = inputs->list.count;
  named_input *named = allocate(count, sizeof *named);
  path_list folders = {0};
  for (size_t i = 0; i < count; i++) {
    named[i] = (named_input){inputs->list.paths[i], inputs->weights[i]};
    char *folder = folder_of(named[i].path);
    if (!fb_has_suffix(named[i].path, INSTR_FILE_SUFFIX))
      append_path(&folders, folder);
    free(folder);
  }
  sort_items(named, count, sizeof *named, by_path);
  sort_paths(&folders);
  for (size_t i = 0; i < folders.count; i++) {
    fb_listing listing;
    fb_list_folder(folders.paths[i], "", &listing);
    for (size_t j = 0; j < listing.count; j++)
      add_sibling(inputs, named, count, folders.paths[i], lbasename(listing.paths[j]));
    fb_listing_free(&listing);
  }
  free_paths(&folders);
  free(named);
}

/* ---- The output ---- */

typedef enum { SAFE, DOUBTFUL, COUNTED_TWICE } risk;

static bool is_folder_at(const char *path, const struct stat *folder) {
  struct stat status;
  return stat(path, &status) == 0 && status.st_dev == folder->st_dev &&
         status.st_ino == folder->st_ino;
}

/* The runtime names a file after its program and a hash, so this is a folder that training fills.
 */
static bool has_training_name(const char *name) {
  enum { HASH_DIGITS = 16 };
  const char *dash = strrchr(name, '-');
  return dash && strspn(dash + 1, "0123456789abcdef") == HASH_DIGITS &&
         strcmp(dash + 1 + HASH_DIGITS, INSTR_FILE_SUFFIX) == 0;
}

/* Whether the folder has a file other than `except` that is feedback, or else one that is not. */
static bool has_file(const char *folder, const char *except, bool feedback) {
  fb_listing listing;
  fb_list_folder(folder, "", &listing);
  bool found = false;
  for (size_t i = 0; i < listing.count && !found; i++)
    found = strcmp(lbasename(listing.paths[i]), except) != 0 &&
            fb_is_feedback(listing.paths[i]) == feedback;
  fb_listing_free(&listing);
  return found;
}

static risk risk_of(const merge_inputs *inputs, const char *folder, const char *name) {
  struct stat place;
  if (stat(folder, &place) != 0 || !fb_is_listed(name) ||
      (fb_has_suffix(name, INSTR_SUM_SUFFIX) && count_files(folder, INSTR_RAW_SUFFIX)))
    return SAFE;
  bool is_read_whole = false;
  bool has_part = false;
  for (size_t i = 0; i < inputs->list.count && !is_read_whole; i++) {
    const char *path = inputs->list.paths[i];
    char *parent = folder_of(path);
    bool is_part =
        is_folder_at(parent, &place) && strcmp(lbasename(path), name) != 0 && fb_is_feedback(path);
    free(parent);
    has_part |= is_part;
    is_read_whole = is_folder_at(path, &place) || (is_part && has_training_name(lbasename(path)));
  }
  if (is_read_whole)
    return has_file(folder, name, true) ? COUNTED_TWICE : SAFE;
  return has_part && !has_file(folder, name, false) ? DOUBTFUL : SAFE;
}

bool check_output(const merge_inputs *inputs, const char *output) {
  char *target = realpath(output, NULL); /* A symbolic link is written through. */
  const char *places[] = {output, target};
  risk worst = SAFE;
  for (size_t i = 0; i < 2 && places[i]; i++) {
    char *folder = folder_of(places[i]);
    risk own = risk_of(inputs, folder, lbasename(places[i]));
    worst = own > worst ? own : worst;
    free(folder);
  }
  free(target);
  char *message = formatted("%s: it %s beside its parts, and whatever read that folder would count "
                            "them twice; %swrite it to another folder",
                            output, worst == DOUBTFUL ? "lies" : "would lie",
                            worst == DOUBTFUL ? "remove them, or " : "");
  if (worst == COUNTED_TWICE)
    fail(message);
  else if (worst == DOUBTFUL)
    print_warning(message);
  free(message);
  return worst != COUNTED_TWICE;
}
