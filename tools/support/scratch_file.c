#include "support/scratch_file.h"

#include "support/checksum.h"
#include "support/messages.h"

#include <fcntl.h>
#include <libiberty/libiberty.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

int open_scratch_file(void) {
  char *path = concat(choose_tmpdir(), "instr-XXXXXX", NULL);
  int file = mkostemp(path, O_CLOEXEC);
  if (file >= 0)
    unlink(path);
  else
    fail_on(path);
  free(path);
  return file;
}

bool hash_scratch_file(int file, uint64_t *hash) {
  *hash = 0;
  struct stat status;
  if (fstat(file, &status) != 0)
    return fail_on(choose_tmpdir());
  size_t size = (size_t)status.st_size;
  if (!size)
    return true;
  void *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0);
  if (bytes == MAP_FAILED)
    return fail_on(choose_tmpdir());
  *hash = fb_hash(bytes, size);
  munmap(bytes, size);
  return true;
}
