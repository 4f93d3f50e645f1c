#include "dead_writes/records.h"

#include "core/fork.h"
#include "os/strings.h"
#include "storage/run_file.h"

enum {
  RECORD = sizeof(struct instr_dead_record),
  MOST_RECORDS = (sizeof(void *) == 8 ? 1 << 30 : 1 << 27) / RECORD,
  LEAST_GROWTH = 1024
};

struct dead_records dead_records;

static struct run_file file;
static atomic_uint used;
static atomic_uint committed; /* The number of records that the file has room for. */
static atomic_bool failed;

void records_give_up(int error) {
  if (atomic_exchange(&failed, true))
    return;
  if (dead_records.all && !sys_is_faulty(dead_records.all))
    ((struct instr_run_header *)dead_records.all)->flags |= INSTR_RUN_CUT;
  run_file_warn(&file, "the search for new dead writes", error);
}

static int map_records(int fd, void **mapping) {
  return sys_map_file(fd, 0, (size_t)MOST_RECORDS * RECORD, PROT_READ | PROT_WRITE, MAP_SHARED,
                      mapping);
}

bool records_start(const struct instr_site_module *module, void (*prepare_replacement)(void *)) {
  run_file_choose_folder(&file, module);
  dead_records.buckets = sys_map_zeros(NULL, sizeof(uint32_t) << BUCKET_BITS);
  int fd =
      dead_records.buckets ? run_file_create(&file, INSTR_DEAD_IDENT, INSTR_DEAD_SUFFIX) : -ENOMEM;
  void *mapping = NULL;
  int error = fd < 0 ? fd : map_records(fd, &mapping);
  if (fd >= 0)
    sys_close(fd);
  if (error)
    records_give_up(error);
  struct mapping *entry = error ? NULL : mappings_find(&sys_state->mappings, mapping);
  if (entry) {
    entry->grows_in_place = true;
    entry->prepare_replacement = prepare_replacement;
  }
  dead_records.all = mapping;
  used = committed = 1;
  return !error;
}

static void grow(uint32_t needed) {
  uint32_t wanted = needed + needed / 8 + LEAST_GROWTH;
  if (wanted > MOST_RECORDS)
    wanted = MOST_RECORDS;
  int fd = needed > wanted ? -EFBIG : run_file_open(&file);
  int error = fd < 0 ? fd
                     : sys_allocate(fd, (uint64_t)committed * RECORD,
                                    (uint64_t)(wanted - committed) * RECORD);
  if (fd >= 0)
    sys_close(fd);
  if (error)
    records_give_up(error);
  else
    committed = wanted;
}

struct instr_dead_record *records_allocate(uint32_t count) {
  if (failed)
    return NULL;
  uint32_t end = atomic_fetch_add(&used, count) + count;
  if (end > committed) {
    uint64_t signals = runtime_lock();
    if (end > committed && !failed)
      grow(end);
    process_unlock(signals);
  }
  return end <= committed ? &dead_records.all[end - count] : NULL;
}

/* Returns the link that leads to the key's record or, if there is none, the empty link where it
 * belongs. */
static uint32_t *records_link(struct record_key key, struct instr_dead_record **found) {
  uint32_t hash = record_hash(key);
  uint32_t *link = &dead_records.buckets[hash >> (32 - BUCKET_BITS)];
  for (uint32_t number; (number = __atomic_load_n(link, __ATOMIC_ACQUIRE)); hash <<= 1) {
    *found = &dead_records.all[number];
    if (record_has_key(*found, key))
      return link;
    link = &(*found)->children[hash >> (31 - BUCKET_BITS) & 1];
  }
  *found = NULL;
  return link;
}

struct instr_dead_record *records_search(struct record_key key) {
  struct instr_dead_record *found;
  records_link(key, &found);
  if (found)
    __atomic_store_n(&dead_records.recent[record_hash(key) >> (32 - RECENT_BITS)],
                     (uint32_t)(found - dead_records.all), __ATOMIC_RELEASE);
  return found;
}

struct instr_dead_record *records_publish(struct instr_dead_record *record) {
  struct record_key key = {record->tag, record->key[0], record->key[1], record->key[2]};
  for (;;) {
    struct instr_dead_record *found;
    uint32_t *link = records_link(key, &found);
    uint32_t none = 0;
    if (found)
      return found;
    if (__atomic_compare_exchange_n(link, &none, (uint32_t)(record - dead_records.all), false,
                                    __ATOMIC_RELEASE, __ATOMIC_RELAXED))
      return record;
  }
}

/* A record outside the first lane gets an unused one on either side, so that it has a cache line to
 * itself. */
struct instr_dead_record *records_add(struct record_key key) {
  uint32_t margin = key.tag >> INSTR_LANE_SHIFT != 0;
  struct instr_dead_record *record = records_allocate(1 + 2 * margin);
  if (!record)
    return NULL;
  record_set_key(record + margin, key);
  return records_publish(record + margin);
}

/* Clears the counts in a child's copy of the records. The parent has run on since the fork, so
 * links may lead to records that the child lacks. */
static void forget_counts(struct instr_dead_record *records, uint32_t count) {
  for (uint32_t i = 1; i < count; i++) {
    struct instr_dead_record *record = &records[i];
    uint32_t kind = record->tag & INSTR_KIND_MASK;
    for (int side = 0; side < 2; side++)
      if (record->children[side] >= count)
        record->children[side] = 0;
    if (kind == INSTR_DEAD_PAIR || kind == INSTR_STEP)
      record->value = 0;
    if (kind == INSTR_STEP_CACHE && i + record->value < count)
      bytes_clear(record + 1, (size_t)record->value * RECORD);
    if (kind == INSTR_DEAD_THREAD && i + record->value < count) {
      struct instr_dead_thread *thread = (struct instr_dead_thread *)(record + 1);
      for (int counter = 0; counter < INSTR_WRITE_COUNTERS; counter++)
        thread->writes[counter] = 0;
      for (int analysis = 0; analysis < INSTR_REPEAT_ANALYSES; analysis++)
        thread->repeats[analysis].bytes = 0;
      if (record->key[1] == (uint32_t)arch_thread_pointer())
        record->key[0] = file.process;
    }
    if (kind == INSTR_DEAD_THREAD || kind == INSTR_DEAD_MODULE || kind == INSTR_STEP_CACHE)
      i += (uint32_t)record->value;
  }
}

static int map_own_file(uint32_t count, void **mapping) {
  int fd = run_file_create(&file, INSTR_DEAD_IDENT, INSTR_DEAD_SUFFIX);
  if (fd < 0)
    return fd;
  int error = count > 1 ? sys_allocate(fd, RECORD, (uint64_t)(count - 1) * RECORD) : 0;
  if (!error)
    error = map_records(fd, mapping);
  sys_close(fd);
  return error;
}

void records_leave_parent(void) {
  uint64_t signals = runtime_lock();
  size_t size = (size_t)MOST_RECORDS * RECORD;
  uint32_t count = used < committed ? used : committed;
  void *mapping = NULL;
  int error = map_own_file(count, &mapping);
  struct instr_dead_record *copy = error ? sys_map_zeros(NULL, size) : mapping;
  if (copy) {
    bytes_copy(copy + 1, dead_records.all + 1, (size_t)(count - 1) * RECORD);
    forget_counts(copy, count);
    sys_move(copy, dead_records.all, size);
    used = committed = count;
  }
  if (error)
    records_give_up(error);
  process_unlock(signals);
}
