#include "passes.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>

/* Returns N for a file called pass-N.so, and 0 for any other. */
static unsigned major_of(const char *name) {
  if (strncmp(name, PASS_PREFIX, strlen(PASS_PREFIX)) != 0)
    return 0;
  char *end = NULL;
  unsigned long major = strtoul(name + strlen(PASS_PREFIX), &end, 10);
  return strcmp(end, ".so") == 0 ? (unsigned)major : 0;
}

bool list_passes(const char *loader, pass_list *passes) {
  passes->count = 0;
  if (!realpath(loader, passes->folder))
    return false;
  memcpy(strrchr(passes->folder, '/'), "/instr", sizeof "/instr");

  struct dirent **members = NULL;
  for (int i = scandir(passes->folder, &members, NULL, versionsort); i-- > 0;) {
    unsigned major = major_of(members[i]->d_name);
    if (major && passes->count < MAX_PASSES)
      passes->majors[passes->count++] = major;
    free(members[i]);
  }
  free((void *)members);
  return true;
}
