#include "storage/tally_file.h"

#include "os/strings.h"
#include "storage/profile_file.h"

#include <unistd.h>

enum {
  MAX_DAMAGED_FILES = 100,
  /* A higher descriptor would only make the kernel's table grow. */
  USUAL_DESCRIPTOR_LIMIT = 1024
};

_Static_assert(sizeof(struct owner) <= sizeof((struct instr_extent *)0)->owner, "owner must fit");

/* ---- Extents ---- */

int tally_read_end(const struct tally_file *tally, uint64_t *end) {
  return sys_read_at(tally->fd, end, sizeof *end, offsetof(struct instr_tally_header, end));
}

int tally_read_extent(const struct tally_file *tally, uint64_t offset, uint64_t end,
                      struct instr_extent *extent) {
  int error = sys_read_at(tally->fd, extent, sizeof *extent, offset);
  if (error)
    return error;
  if (extent->size == 0 || extent->size % PAGE || extent->size > end - offset)
    return -EBADMSG;
  if (extent->kind == INSTR_EXTENT_BLOCK)
    return extent->size == head_shard_size(tally->head) ? 0 : -EBADMSG;
  if (extent->kind == INSTR_EXTENT_NAMES)
    return extent->used <= extent->size - sizeof *extent ? 0 : -EBADMSG;
  if (extent->kind == INSTR_EXTENT_SPARES)
    return extent->size > sizeof(struct instr_spares) ? 0 : -EBADMSG;
  return -EBADMSG;
}

/* Writing to a hole raises SIGBUS if the disk is full, which the runtime cannot always survive. So
 * on a disk that may soon be, a shard gets all its space beforehand. */
static bool may_have_holes(const struct tally_file *tally, uint32_t kind, uint64_t size) {
  enum { AMPLE_SPACE = 256 << 20 };
  if (this_process->sys.faults_are_fatal)
    return false;
  return kind == INSTR_EXTENT_SPARES ||
         (kind == INSTR_EXTENT_BLOCK && sys_free_space(tally->fd) > AMPLE_SPACE + size);
}

int tally_append(const struct tally_file *tally, uint64_t end, uint32_t kind, uint64_t size) {
  struct instr_extent extent = {.kind = kind, .size = size};
  uint64_t new_end = end + size;
  /* Bytes beyond the recorded end are left over from a killed run, and must not pass for counts. */
  int error = sys_truncate(tally->fd, end);
  if (!error)
    error = may_have_holes(tally, kind, size) ? sys_truncate(tally->fd, new_end)
                                              : sys_allocate(tally->fd, end, size);
  if (!error)
    error = sys_write_at(tally->fd, &extent, sizeof extent, end);
  if (!error)
    error =
        sys_write_at(tally->fd, &new_end, sizeof new_end, offsetof(struct instr_tally_header, end));
  if (error)
    sys_truncate(tally->fd, end);
  return error;
}

/* ---- Opening ---- */

void tally_init(struct tally_file *tally, struct tally_head *head, const char *stem) {
  tally->head = head;
  tally->stem = stem;
  tally->fd = -1;
}

/* Takes no lock: the file is never shorter than an `end` that was read before its size. */
static bool is_whole(const struct tally_file *tally, uint64_t *end, struct stat *status) {
  return tally_read_end(tally, end) == 0 && sys_stat(tally->fd, "", status) == 0 &&
         S_ISREG(status->st_mode) && *end >= head_size(tally->head) &&
         *end <= (uint64_t)status->st_size;
}

static int check_file(struct tally_file *tally, struct stat *status) {
  uint64_t end = 0;
  if (!is_whole(tally, &end, status))
    return -EBADMSG;
  if (this_process->secure && status->st_uid != sys_effective_user())
    return -EBADMSG;
  int error = head_compare(tally->head, tally->fd);
  struct instr_extent extent = {0};
  for (uint64_t at = head_size(tally->head); at < end && !error; at += extent.size)
    error = tally_read_extent(tally, at, end, &extent);
  return error;
}

static int create_file(struct tally_file *tally, int folder, const char *name) {
  int fd = draft_open(folder, name, false);
  if (fd < 0)
    return fd == -EEXIST ? 0 : fd;
  return draft_finish(folder, name, fd, head_write(tally->head, fd, head_size(tally->head)));
}

static int open_or_create(struct tally_file *tally, int folder, const char *name) {
  int fd = sys_open(folder, name, O_RDWR | O_NOFOLLOW);
  if (fd == -ENOENT) {
    int error = create_file(tally, folder, name);
    fd = error ? error : sys_open(folder, name, O_RDWR | O_NOFOLLOW);
  }
  if (fd >= 0)
    draft_remove(folder, name);
  return fd == -ELOOP || fd == -EISDIR ? -EBADMSG : fd;
}

/* Moves a descriptor to a high number, since the program may rely on getting the low ones. */
static int move_high(int fd) {
  unsigned long limit = sys_descriptor_limit();
  if (limit > USUAL_DESCRIPTOR_LIMIT)
    limit = USUAL_DESCRIPTOR_LIMIT;
  for (long lowest = (long)(limit - limit / 4); lowest > STDERR_FILENO; lowest /= 2) {
    int high = sys_fcntl(fd, F_DUPFD_CLOEXEC, lowest);
    if (high >= 0) {
      sys_close(fd);
      return high;
    }
  }
  return fd;
}

static bool is_same_file(const struct tally_file *tally, const struct stat *status) {
  return status->st_dev == tally->device && status->st_ino == tally->inode;
}

static void unmap_header(struct tally_file *tally) {
  sys_unmap(tally->header, PAGE);
  tally->header = NULL;
  tally->noted_unsaved = false;
}

static void map_header(struct tally_file *tally) {
  void *header = NULL;
  unmap_header(tally);
  sys_map_file(tally->fd, 0, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED, &header);
  tally->header = header;
}

void tally_note_sharing(struct tally_file *tally) {
  if (tally->header)
    __atomic_fetch_or(&tally->header->losses, INSTR_LOSS_SHARED, __ATOMIC_RELAXED);
}

void tally_note_unsaved(struct tally_file *tally, bool has_unsaved_counts) {
  if (!tally->header || tally->noted_unsaved == has_unsaved_counts)
    return;
  tally->noted_unsaved = has_unsaved_counts;
  __atomic_fetch_add(&tally->header->losses, has_unsaved_counts ? 1 : UINT32_MAX, __ATOMIC_RELAXED);
}

static int try_file(struct tally_file *tally, int folder, const char *name) {
  int fd = open_or_create(tally, folder, name);
  if (fd < 0)
    return fd;
  tally->fd = move_high(fd);
  struct stat status;
  int error = check_file(tally, &status);
  if (error) {
    sys_close(tally->fd);
    tally->fd = -1;
    return error;
  }
  if (!tally->epoch || !is_same_file(tally, &status)) {
    tally->epoch = process_random() | 1;
    tally->device = status.st_dev;
    tally->inode = status.st_ino;
    tally->searched = 0;
    map_header(tally);
  }
  return 0;
}

/* A damaged file is left for its user to look at, and the next name is taken. */
static int find_file(struct tally_file *tally) {
  int folder = folder_open(tally->folder);
  if (folder < 0)
    return folder;
  uint64_t hash = hash_mix(tally->head->header->build, this_process->host);
  int error = -EBADMSG;
  for (unsigned number = 0; number < MAX_DAMAGED_FILES && error == -EBADMSG; number++) {
    char name[FILE_NAME_SIZE];
    bool fits = profile_file_name(name, tally->pattern, tally->stem, hash, number);
    error = fits ? try_file(tally, folder, name) : -ENAMETOOLONG;
  }
  sys_close(folder);
  return error;
}

/* A file is spoilt if it has been deleted or cut. */
enum descriptor_state { LOST, SPOILT, USABLE };

static enum descriptor_state descriptor_state(const struct tally_file *tally) {
  struct stat status;
  if (tally->fd < 0 || sys_stat(tally->fd, "", &status) || !is_same_file(tally, &status))
    return LOST;
  uint64_t end = 0;
  return status.st_nlink && is_whole(tally, &end, &status) ? USABLE : SPOILT;
}

static void close_descriptor(struct tally_file *tally) {
  if (descriptor_state(tally) != LOST)
    sys_close(tally->fd);
  tally->fd = -1;
}

void tally_close(struct tally_file *tally) {
  close_descriptor(tally);
  unmap_header(tally);
}

int tally_open(struct tally_file *tally) {
  if (descriptor_state(tally) == USABLE)
    return 0;
  close_descriptor(tally);
  return find_file(tally);
}

void tally_leave_parent(struct tally_file *tally) {
  tally->searched = 0;
  tally->noted_unsaved = false;
  if (descriptor_state(tally) != USABLE)
    return;
  char path[32];
  struct text text = text_start(path, sizeof path);
  text_add(&text, "/proc/self/fd/");
  text_add_number(&text, (uintptr_t)tally->fd, 10);
  int fd = sys_open(AT_FDCWD, path, O_RDWR);
  if (fd < 0)
    return;
  SYS(dup3, fd, tally->fd, O_CLOEXEC);
  sys_close(fd);
}

/* ---- Owning extents ----
 *
 * An extent is free if its lock can be taken and its recorded owner is not alive. Neither test is
 * enough alone. The lock works across pid namespaces, and lasts as long as the extent is mapped.
 * But on overlayfs it ends when the descriptor is closed, and forked relatives may share it. */

/* Returns false if another process has the lock. On a file system without such locks, it succeeds.
 */
static bool lock_extent(const struct tally_file *tally, uint64_t offset, short type) {
  struct flock range = {.l_type = type, .l_whence = SEEK_SET, .l_start = (off_t)offset, .l_len = 1};
  int error = sys_fcntl(tally->fd, F_OFD_SETLK, (long)&range);
  return error != -EAGAIN && error != -EACCES;
}

static struct owner owner_of(const struct instr_extent *extent) {
  struct owner owner;
  bytes_copy(&owner, extent->owner, sizeof owner);
  return owner;
}

static int write_owner(const struct tally_file *tally, uint64_t offset, const struct owner *owner) {
  return sys_write_at(tally->fd, owner, sizeof *owner,
                      offset + offsetof(struct instr_extent, owner));
}

static int prepare_used_extent(const struct tally_file *tally, uint64_t offset,
                               const struct instr_extent *extent) {
  int error = may_have_holes(tally, extent->kind, extent->size)
                  ? 0
                  : sys_fill_holes(tally->fd, offset, extent->size);
  if (!error || (!sys_is_full(error) && !this_process->sys.faults_are_fatal))
    return 0;
  lock_extent(tally, offset, F_UNLCK);
  return error;
}

static int lock_free_extent(const struct tally_file *tally, uint32_t kind, uint64_t size,
                            uint64_t *offset, bool *is_new) {
  uint64_t end = 0;
  int error = tally_read_end(tally, &end);
  struct instr_extent extent = {0};
  for (; *offset < end && !error; *offset += extent.size) {
    error = tally_read_extent(tally, *offset, end, &extent);
    struct owner owner = owner_of(&extent);
    if (!error && extent.kind == kind && extent.size == size &&
        !owner_is_alive(&owner, &this_process->self) && lock_extent(tally, *offset, F_WRLCK))
      return prepare_used_extent(tally, *offset, &extent);
  }
  *is_new = true;
  *offset = end;
  if (!error)
    error = tally_append(tally, end, kind, size);
  if (!error && !lock_extent(tally, end, F_WRLCK))
    error = -EBUSY;
  return error;
}

int tally_claim(struct tally_file *tally, uint32_t kind, uint64_t size, uint64_t *offset,
                bool *is_new) {
  *is_new = false;
  struct owner owner = this_process->self;
  owner.state = (uintptr_t)this_process;
  /* Without a process id, nothing would keep relatives from claiming the same extent. */
  int error = owner.pid ? file_lock(tally->fd) : -EPERM;
  if (error)
    return error;
  bool is_shard = kind == INSTR_EXTENT_BLOCK;
  *offset = is_shard && tally->searched ? tally->searched : head_size(tally->head);
  error = lock_free_extent(tally, kind, size, offset, is_new);
  if (!error)
    error = write_owner(tally, *offset, &owner);
  if (!error && is_shard)
    tally->searched = *offset;
  file_unlock(tally->fd);
  return error;
}

void tally_release(const struct tally_file *tally, uint64_t offset) {
  /* Unlocking comes first, because a relative that claims the shard may share this lock. */
  struct owner nobody = {0};
  lock_extent(tally, offset, F_UNLCK);
  write_owner(tally, offset, &nobody);
}

struct process *tally_next_own(const struct tally_file *tally, uint64_t *offset) {
  uint64_t end = 0;
  struct instr_extent extent = {0};
  if (tally_read_end(tally, &end))
    return NULL;
  while (*offset < end && tally_read_extent(tally, *offset, end, &extent) == 0) {
    *offset += extent.size;
    struct owner owner = owner_of(&extent);
    if (owner_is_self(&owner, &this_process->self))
      return pointer_to((uintptr_t)owner.state);
  }
  return NULL;
}
