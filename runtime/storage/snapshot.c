#include "storage/snapshot.h"

#include "storage/shard_arithmetic.h"

static bool is_wanted(const struct shard *shard, bool private_only) {
  return private_only ? shard_is_private(shard) : shard->backing.extent != NULL;
}

static bool is_blank(const uint64_t *page) {
  uint64_t bits = 0;
  for (size_t i = 0; i < SMALLEST_PAGE / sizeof *page; i++)
    bits |= page[i];
  return !bits;
}

/* Adds whole pages at the end of a file, and leaves holes for those that hold only zeros. */
static int append_sparsely(int fd, const char *bytes, size_t size, uint64_t end) {
  int error = 0;
  for (size_t first = 0, at = 0; at <= size && !error; at += SMALLEST_PAGE) {
    if (at < size && !is_blank((const uint64_t *)(bytes + at)))
      continue;
    error = sys_write_at(fd, bytes + first, at - first, end + first);
    first = at + SMALLEST_PAGE;
  }
  return error ? error : sys_truncate(fd, end + size);
}

static int write_shard(const struct tally_head *head, const struct backing *live, int fd,
                       uint64_t *end) {
  size_t size = head_shard_size(head);
  struct backing copy = {.extent = sys_map_zeros(NULL, size)};
  if (!copy.extent)
    return -ENOMEM;
  copy.extent->kind = INSTR_EXTENT_BLOCK;
  copy.extent->size = size;
  baseline_restore(live->baseline, backing_words(&copy), head_shard_words(head));
  shard_subtract(head, backing_words(&copy), backing_words(live));
  int error = append_sparsely(fd, (const char *)copy.extent, size, *end);
  sys_unmap(copy.extent, size);
  *end += size;
  return error;
}

/* The shards are written one by one, because merging their tables could overflow one. */
static int write_contents(struct counter_store *store, int fd, bool private_only) {
  uint64_t end = head_size(&store->head);
  int error = 0;
  for (const struct shard *shard = store->shards; shard && !error; shard = shard->next)
    if (is_wanted(shard, private_only))
      error = write_shard(&store->head, &shard->backing, fd, &end);
  if (!error)
    error = labels_write_extent(store->labels, fd, &end);
  return error ? error : head_write(&store->head, fd, end);
}

static int write_file(struct counter_store *store, int folder, bool private_only) {
  char name[FILE_NAME_SIZE];
  file_name(name, store->stem, store->period, 0);
  int fd = draft_open(folder, name, true);
  return fd < 0 ? fd : draft_finish(folder, name, fd, write_contents(store, fd, private_only));
}

static bool is_same_folder(int folder, const char *path) {
  struct stat a;
  struct stat b;
  return path[0] && sys_stat(folder, "", &a) == 0 && sys_stat(AT_FDCWD, path, &b) == 0 &&
         a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

int snapshot_write(struct counter_store *store, char *folder) {
  int fd = folder_open(folder);
  if (fd < 0)
    return fd;
  int error = is_same_folder(fd, store->tally.folder) ? -EINVAL : write_file(store, fd, false);
  sys_close(fd);
  return error;
}

bool snapshot_is_needed(const struct counter_store *store) {
  const struct shard *shard = store->shards;
  while (shard && !shard_is_private(shard))
    shard = shard->next;
  return shard != NULL;
}

static bool write_private_shards(struct counter_store *store) {
  int folder = folder_open(store->tally.folder);
  if (folder < 0)
    return false;
  int error = write_file(store, folder, true);
  sys_close(folder);
  return !error;
}

/* A process that has lost the folder may still have a shard that is mapped from the file. */
static bool add_to_mapped_shard(struct counter_store *store) {
  const struct shard *mapped = NULL;
  for (const struct shard *shard = store->shards; shard; shard = shard->next)
    if (shard->backing.extent && !shard_is_private(shard) &&
        (!mapped || shard->thread_pointer == arch_thread_pointer()))
      mapped = shard;
  for (const struct shard *shard = store->shards; mapped && shard; shard = shard->next)
    if (shard_is_private(shard))
      shard_move_counts(&store->head, backing_words(&mapped->backing),
                        backing_words(&shard->backing));
  return mapped != NULL;
}

/* A failure is silent, as the process has had its one warning. The file's header tells readers. */
void snapshot_rescue(struct counter_store *store) {
  bool saved = !snapshot_is_needed(store);
  if (!saved && write_private_shards(store))
    saved = store->was_rescued = true;
  if (!saved && !store->was_rescued)
    saved = add_to_mapped_shard(store);
  tally_note_unsaved(&store->tally, !saved);
}
