#include "storage/target_names.h"

/* The set is allocated at its full size, though only the part in use takes memory. It never moves,
 * so a fork at any moment leaves the child a usable set. */
enum {
  LABEL_BYTES = 16 << 20,
  SLOT_COUNT = 1 << 17,
  MAX_LABELS = SLOT_COUNT / 4 * 3,
  NAMES_EXTENT_SIZE = 1 << 14
};

struct slot {
  uint64_t id;
  uint64_t epoch; /* Of the tally file that is known to hold the label. */
};

struct labels {
  size_t count;
  size_t size;
  /* The next five fields describe the tally file with this epoch. Labels are only ever added to its
   * last extent of names. */
  uint64_t epoch;
  size_t saved;         /* The file has all labels in bytes[0..saved). */
  uint64_t last_extent; /* 0 if there is none. */
  uint64_t last_size;
  uint64_t last_used;
  char bytes[LABEL_BYTES];
  struct slot slots[SLOT_COUNT];
};

size_t label_size(const char *bytes, size_t limit) {
  int ends = 0;
  for (size_t i = 0; i < limit; i++)
    if (bytes[i] == '\0' && ++ends == 2)
      return i + 1;
  return 0;
}

void label_add_number(struct text *text, uint64_t number) {
  if (number > UINT32_MAX)
    text_add_hash(text, number);
  else
    text_add_number(text, (uintptr_t)number, 16);
  text_add(text, ",");
}

static struct slot *find_slot(struct labels *labels, uint64_t id) {
  size_t i = (size_t)id % SLOT_COUNT;
  while (labels->slots[i].id && labels->slots[i].id != id)
    i = (i + 1) % SLOT_COUNT;
  return &labels->slots[i];
}

static struct slot *intern(struct labels *labels, const char *label, size_t size) {
  uint64_t id = instr_name_id(label, size);
  struct slot *slot = find_slot(labels, id);
  if (slot->id)
    return slot;
  if (labels->count == MAX_LABELS || size > LABEL_BYTES - labels->size)
    return NULL;
  bytes_copy(labels->bytes + labels->size, label, size);
  labels->size += size;
  labels->count++;
  atomic_signal_fence(memory_order_release);
  slot->id = id;
  return slot;
}

void labels_prepare(struct labels **labels) {
  if (!*labels)
    *labels = sys_map_zeros(NULL, sizeof **labels);
}

uint64_t labels_add(struct labels **labels, const char *label, size_t size) {
  labels_prepare(labels);
  const struct slot *slot = *labels ? intern(*labels, label, size) : NULL;
  return slot ? slot->id : 0;
}

/* Learns the labels that other processes have written to the last extent, up to `used`. */
static int read_labels(struct labels *labels, const struct tally_file *tally, uint64_t used) {
  if (used <= labels->last_used)
    return 0;
  size_t size = (size_t)(used - labels->last_used);
  char *bytes = sys_map_zeros(NULL, size);
  if (!bytes)
    return -ENOMEM;
  uint64_t offset = labels->last_extent + sizeof(struct instr_extent) + labels->last_used;
  int error = sys_read_at(tally->fd, bytes, size, offset);
  for (size_t at = 0, step = 0; at < size && !error; at += step) {
    step = label_size(bytes + at, size - at);
    struct slot *slot = step ? intern(labels, bytes + at, step) : NULL;
    if (slot)
      slot->epoch = labels->epoch;
    if (!step)
      error = -EBADMSG;
  }
  sys_unmap(bytes, size);
  if (!error)
    labels->last_used = used;
  return error;
}

static void enter_extent(struct labels *labels, uint64_t offset, uint64_t size) {
  labels->last_used = 0;
  labels->last_extent = offset;
  labels->last_size = size;
}

static int catch_up(struct labels *labels, const struct tally_file *tally, uint64_t end) {
  uint64_t at = labels->last_extent ? labels->last_extent : head_size(tally->head);
  int error = 0;
  for (struct instr_extent extent = {0}; at < end && !error; at += extent.size) {
    error = tally_read_extent(tally, at, end, &extent);
    if (error || extent.kind != INSTR_EXTENT_NAMES)
      continue;
    if (at != labels->last_extent)
      enter_extent(labels, at, extent.size);
    error = read_labels(labels, tally, extent.used);
  }
  return error;
}

static int make_room(struct labels *labels, const struct tally_file *tally, size_t size) {
  uint64_t needed = sizeof(struct instr_extent) + size;
  if (labels->last_extent && labels->last_used + needed <= labels->last_size)
    return 0;
  uint64_t extent_size = round_to_pages(needed < NAMES_EXTENT_SIZE ? NAMES_EXTENT_SIZE : needed);
  uint64_t end = 0;
  int error = tally_read_end(tally, &end);
  if (!error)
    error = tally_append(tally, end, INSTR_EXTENT_NAMES, extent_size);
  if (!error)
    enter_extent(labels, end, extent_size);
  return error;
}

/* The extent's `used` is raised last, so a process that is killed leaves no partial label. */
static int write_label(struct labels *labels, const struct tally_file *tally, const char *label,
                       size_t size) {
  int error = make_room(labels, tally, size);
  uint64_t used = labels->last_used + size;
  if (!error)
    error = sys_write_at(tally->fd, label, size,
                         labels->last_extent + sizeof(struct instr_extent) + labels->last_used);
  if (!error)
    error = sys_write_at(tally->fd, &used, sizeof used,
                         labels->last_extent + offsetof(struct instr_extent, used));
  if (!error)
    labels->last_used = used;
  return error;
}

static int write_missing(struct labels *labels, const struct tally_file *tally) {
  uint64_t end = 0;
  int error = tally_read_end(tally, &end);
  if (!error)
    error = catch_up(labels, tally, end);
  while (labels->saved < labels->size && !error) {
    const char *label = labels->bytes + labels->saved;
    size_t size = label_size(label, labels->size - labels->saved);
    if (find_slot(labels, instr_name_id(label, size))->epoch != labels->epoch)
      error = write_label(labels, tally, label, size);
    if (!error)
      labels->saved += size;
  }
  return error;
}

int labels_save(struct labels *labels, struct tally_file *tally) {
  if (!labels || (labels->epoch == tally->epoch && labels->saved == labels->size))
    return 0;
  int error = tally_open(tally);
  if (!error)
    error = file_lock(tally->fd);
  if (error)
    return error;
  if (labels->epoch != tally->epoch) {
    labels->saved = 0;
    enter_extent(labels, 0, 0);
    labels->epoch = tally->epoch;
  }
  error = write_missing(labels, tally);
  file_unlock(tally->fd);
  return error;
}

int labels_write_extent(const struct labels *labels, int fd, uint64_t *end) {
  if (!labels)
    return 0;
  struct instr_extent extent = {.kind = INSTR_EXTENT_NAMES, .used = labels->size};
  extent.size = round_to_pages(sizeof extent + labels->size);
  int error = sys_write_at(fd, &extent, sizeof extent, *end);
  if (!error)
    error = sys_write_at(fd, labels->bytes, labels->size, *end + sizeof extent);
  *end += extent.size;
  return error ? error : sys_truncate(fd, *end);
}
