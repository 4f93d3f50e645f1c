#include "snapshot.h"

#include "image.h"
#include "words.h"

static bool is_wanted(const struct block *block, bool private_only) {
  return block->backing.extent && !(private_only && block->backing.epoch);
}

static int write_block(const struct head *head, const struct backing *live, int fd, uint64_t *end) {
  size_t size = head_block_size(head);
  struct backing copy = {.extent = sys_map_zeros(NULL, size)};
  if (!copy.extent)
    return -ENOMEM;
  copy.extent->kind = INSTR_EXTENT_BLOCK;
  copy.extent->size = size;
  baseline_restore(live->baseline, backing_words(&copy), head_block_words(head));
  words_since(head, backing_words(&copy), backing_words(live));
  int error = sys_write_at(fd, copy.extent, size, *end);
  sys_unmap(copy.extent, size);
  *end += size;
  return error;
}

/* Blocks stay apart, because merging their tables could overflow one. */
static int write_contents(struct image *image, int fd, bool private_only) {
  uint64_t end = head_size(&image->head);
  int error = 0;
  for (const struct block *block = image->blocks.first; block && !error; block = block->next)
    if (is_wanted(block, private_only))
      error = write_block(&image->head, &block->backing, fd, &end);
  if (!error)
    error = labels_write_extent(image->labels, fd, &end);
  return error ? error : head_write(&image->head, fd, end);
}

static int write_file(struct image *image, int folder, bool private_only) {
  char name[FILE_NAME_SIZE];
  file_name(name, image->stem, image->period, 0);
  int fd = draft_open(folder, name, true);
  return fd < 0 ? fd : draft_finish(folder, name, fd, write_contents(image, fd, private_only));
}

static bool is_same_folder(int folder, const char *path) {
  struct stat a;
  struct stat b;
  return path[0] && sys_stat(folder, "", &a) == 0 && sys_stat(AT_FDCWD, path, &b) == 0 &&
         a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

int snapshot_write(struct image *image, char *folder) {
  int fd = folder_open(folder);
  if (fd < 0)
    return fd;
  int error = is_same_folder(fd, image->tally.folder) ? -EINVAL : write_file(image, fd, false);
  sys_close(fd);
  return error;
}

/* A failure is silent: the process has had its one warning. */
void snapshot_rescue(struct image *image) {
  const struct block *block = image->blocks.first;
  while (block && !is_wanted(block, true))
    block = block->next;
  int folder = block ? folder_open(image->tally.folder) : -1;
  if (folder < 0)
    return;
  write_file(image, folder, true);
  sys_close(folder);
}
