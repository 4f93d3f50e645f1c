#include "link/function_order.h"

#include "abi/lean_abi.h"

#include <stdio.h>
#include <string.h>

static bool is_hot(const fb_function *function, uint64_t hot_count) {
  const fb_table *blocks = fb_function_find_table(function, FB_BLOCK);
  for (uint32_t i = 0; i < blocks->record_count; i++)
    if (blocks->records[i].counts[0] >= hot_count)
      return true;
  return false;
}

static bool write_names(fb_profile *profile, FILE *file) {
  const fb_function *const *functions = NULL;
  size_t count = 0;
  if (fb_profile_first_runs(profile, &functions, &count, NULL) != FB_OK)
    return false;
  uint64_t hot_count = instr_hot_count(fb_profile_summary(profile));
  for (size_t i = 0; i < count; i++) {
    const char *name = fb_function_identity(functions[i])->name;
    /* The file has no way to quote a line break. */
    if (!is_hot(functions[i], hot_count) && !strpbrk(name, "\r\n"))
      fprintf(file, "%s\n", name);
  }
  return !ferror(file);
}

bool write_function_order(fb_profile *profile, const char *path) {
  FILE *file = fopen(path, "we");
  bool written = file && write_names(profile, file);
  return file && fclose(file) == 0 && written;
}
