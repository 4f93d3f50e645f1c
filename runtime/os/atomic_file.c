#include "os/atomic_file.h"

#include "abi/counters_abi.h"
#include "os/strings.h"
#include "os/sys.h"

#include <unistd.h>

enum {
  DRAFT_ATTEMPTS = 16,
  /* In microseconds. A process that is stopped while it holds the lock must not hang the others. */
  FIRST_PAUSE = 50,
  LONGEST_PAUSE = 5000,
  LOCK_PATIENCE = 10 * 1000 * 1000
};

void file_name(char name[FILE_NAME_SIZE], const char *stem, uint64_t hash, unsigned number) {
  struct text text = text_start(name, FILE_NAME_SIZE);
  text_add(&text, stem);
  text_add(&text, "-");
  text_add_hash(&text, hash);
  if (number) {
    text_add(&text, "-");
    text_add_number(&text, number, 10);
  }
  text_add(&text, INSTR_FILE_SUFFIX);
}

/* Like `mkdir -p`. Returns the first error other than EEXIST, since later ones follow from it. */
static int make_folders(char *path) {
  int first_error = 0;
  for (char *end = path + 1;; end++) {
    char next = *end;
    if (next && next != '/')
      continue;
    *end = '\0';
    int error = sys_make_folder(path);
    *end = next;
    if (!first_error && error != -EEXIST)
      first_error = error;
    if (!next)
      return first_error;
  }
}

int folder_open(char *path) {
  int fd = sys_open(AT_FDCWD, path, O_PATH | O_DIRECTORY);
  if (fd != -ENOENT || !path[0])
    return fd;
  int error = make_folders(path);
  fd = sys_open(AT_FDCWD, path, O_PATH | O_DIRECTORY);
  return fd < 0 && error ? error : fd;
}

static int lock_first_byte(int fd, short type) {
  struct flock range = {.l_type = type, .l_whence = SEEK_SET, .l_start = 0, .l_len = 1};
  return sys_fcntl(fd, F_SETLK, (long)&range);
}

int file_lock(int fd) {
  long pause = FIRST_PAUSE;
  for (long waited = 0; waited < LOCK_PATIENCE; waited += pause) {
    int error = lock_first_byte(fd, F_WRLCK);
    if (error != -EAGAIN && error != -EACCES)
      return error;
    sys_sleep(pause);
    if (pause < LONGEST_PAUSE)
      pause *= 2;
  }
  return -EBUSY;
}

void file_unlock(int fd) {
  lock_first_byte(fd, F_UNLCK);
}

static void draft_name(char draft[FILE_NAME_SIZE], const char *name) {
  struct text text = text_start(draft, FILE_NAME_SIZE);
  text_add(&text, name);
  text_add(&text, ".tmp");
}

/* Checks that the descriptor still refers to the draft. While this process waited for the lock, its
 * holder may have renamed the file and begun to count in it. */
static bool is_still_draft(int folder, const char *draft, int fd) {
  struct stat named;
  struct stat opened;
  return sys_stat(folder, draft, &named) == 0 && sys_stat(fd, "", &opened) == 0 &&
         named.st_ino == opened.st_ino && opened.st_nlink == 1;
}

static int take_draft(int folder, const char *name, bool replace) {
  char draft[FILE_NAME_SIZE];
  draft_name(draft, name);
  int fd = sys_open(folder, draft, O_RDWR | O_CREAT | O_NOFOLLOW);
  if (fd < 0)
    return fd;
  /* A file that may be replaced has one writer, which can do without locks. */
  int error = replace ? 0 : file_lock(fd);
  if (!error && !replace && SYS(faccessat, folder, name, F_OK) == 0)
    error = -EEXIST;
  if (!error)
    error = is_still_draft(folder, draft, fd) ? sys_truncate(fd, 0) : -EAGAIN;
  if (!error)
    return fd;
  if (error == -ENOLCK)
    draft_remove(folder, name);
  sys_close(fd);
  return error;
}

int draft_open(int folder, const char *name, bool replace) {
  /* Minimal mode cannot rename a file, so it writes in place. */
  if (sys_is_minimal())
    return sys_open(folder, name, O_RDWR | O_CREAT | O_NOFOLLOW | (replace ? O_TRUNC : O_EXCL));
  int fd = -EAGAIN;
  for (int i = 0; i < DRAFT_ATTEMPTS && fd == -EAGAIN; i++)
    fd = take_draft(folder, name, replace);
  return fd;
}

int draft_finish(int folder, const char *name, int fd, int error) {
  char draft[FILE_NAME_SIZE];
  draft_name(draft, name);
  if (!error && !sys_is_minimal())
    error = (int)SYS(renameat, folder, draft, folder, name);
  if (error)
    SYS(unlinkat, folder, draft, 0);
  sys_close(fd);
  return error;
}

void draft_remove(int folder, const char *name) {
  char draft[FILE_NAME_SIZE];
  draft_name(draft, name);
  SYS(unlinkat, folder, draft, 0);
}
