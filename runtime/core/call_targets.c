#include "core/call_targets.h"

#include "core/fork.h"
#include "os/strings.h"
#include "os/symbols.h"
#include "storage/shard_arithmetic.h"
#include "storage/value_tables.h"

enum { CACHE_SIZE = 1 << TARGET_CACHE_BITS, CACHE_WAYS = 8 };

static const char generated_code[] = "<generated code>\0";

/* A function may start at any byte. */
typedef struct instr_prefix loose_prefix __attribute__((aligned(1)));

static const loose_prefix *prefix_of(const void *target) {
  return pointer_to((uintptr_t)target - sizeof(struct instr_prefix));
}

static bool is_inside(const struct image *image, const void *target) {
  return (uintptr_t)target >= image->begin && (uintptr_t)target < image->end;
}

/* Returns the size of the label at an address that may be invalid, or 0. */
static size_t readable_label_size(const char *label) {
  size_t limit = SMALLEST_PAGE - (uintptr_t)label % SMALLEST_PAGE;
  for (; limit <= MAX_LABEL_SIZE && sys_readable(label + limit - 1, 1); limit += SMALLEST_PAGE) {
    size_t size = label_size(label, limit);
    if (size)
      return size;
  }
  return 0;
}

static bool copy_own_label(const void *target, struct text *text) {
  const loose_prefix *prefix = prefix_of(target);
  const char *label = pointer_to((uintptr_t)target + (uintptr_t)(intptr_t)prefix->label_offset);
  size_t size = readable_label_size(label);
  if (!size || instr_name_id(label, size) != prefix->name_id)
    return false;
  text_add_bytes(text, label, size - 1);
  return true;
}

/* Returns false if the target is in no loaded object. `text` is empty. */
static bool write_label(const void *target, bool has_prefix, struct text *text) {
  if (has_prefix && copy_own_label(target, text))
    return true;
  struct loaded_object object;
  if (!object_find(target, &object))
    return false;
  object_label(&object, target, text);
  return true;
}

/* A function with hand-written probes declares its name only when it is called, which is after
 * this. So the label starts with the address, by which the reader finds that name. */
static uint64_t identify_by_address(struct image *image, const void *target, bool has_prefix) {
  image->note_target(image->anchor, (uintptr_t)target);
  struct text start = text_start(image->targets.label, sizeof image->targets.label);
  text_add_bytes(&start, &(char){INSTR_ADDRESS_MARK}, 1);
  label_add_number(&start, (uintptr_t)target);
  text_add(&start, " ");
  struct text rest = text_start(start.bytes + start.size, start.capacity - start.size);
  if (!write_label(target, has_prefix, &rest))
    text_add_bytes(&rest, "", 1);
  return shards_record_label(&image->store, start.bytes, start.size + rest.size + 1);
}

static uint64_t target_identify(struct image *image, const void *target) {
  const loose_prefix *prefix = prefix_of(target);
  bool has_prefix = sys_readable(prefix, sizeof *prefix) && prefix->magic == INSTR_PREFIX_MAGIC;
  if (has_prefix && is_inside(image, target) && prefix->name_id)
    return prefix->name_id;
  if (image_is_arena(image))
    return identify_by_address(image, target, has_prefix);
  struct text text = text_start(image->targets.label, sizeof image->targets.label);
  if (!write_label(target, has_prefix, &text))
    return shards_record_label(&image->store, generated_code, sizeof generated_code);
  return shards_record_label(&image->store, text.bytes, text.size + 1);
}

void targets_name_early_calls(struct image *image) {
  const struct tally_head *head = &image->store.head;
  for (uint32_t m = 0; m < head->header->module_count; m++) {
    const struct instr_tally_module *module = &head_modules(head)[m];
    struct instr_target_table *table = shard_target_tables(module, image->section);
    for (uint32_t t = 0; t < module->target_table_count; t++, table++)
      for (unsigned i = 0; i < INSTR_TABLE_SIZE; i++)
        if (table->values.cells[i].hits && !table->name_ids[i])
          table->name_ids[i] =
              target_identify(image, pointer_to((uintptr_t)table->values.cells[i].key));
  }
}

static struct cached_target *cache_entry(struct image *image, const void *target, unsigned way) {
  uint32_t first = (uint32_t)(uintptr_t)target * INSTR_HASH_MULTIPLIER >> (32 - TARGET_CACHE_BITS);
  return &image->targets.entries[(first + way) % CACHE_SIZE];
}

static uint64_t identify_and_cache(struct image *image, const void *target, uint64_t key) {
  /* A signal handler has interrupted the runtime. No label has this id, so the call counts only in
   * its site's total. */
  if (process_is_locked_by_caller())
    return key | 1;
  uint64_t signals = runtime_lock();
  uint64_t name_id = target_identify(image, target);
  unsigned way = 0;
  while (way < CACHE_WAYS && cache_entry(image, target, way)->name_id)
    way++;
  if (way == CACHE_WAYS)
    way = (unsigned)process_random() % CACHE_WAYS;
  struct cached_target *entry = cache_entry(image, target, way);
  entry->check = key ^ name_id;
  entry->name_id = name_id;
  process_unlock(signals);
  return name_id;
}

/* Returns the name id, which is never 0, and makes sure that the image's file has the label. */
static uint64_t target_name_id(struct image *image, const void *target, uint64_t key) {
  /* Usually the target is an instrumented function of this image. Its prefix is safe to read if it
   * is on the page that the program is about to jump to. */
  const loose_prefix *prefix = prefix_of(target);
  if (is_inside(image, target) && (uintptr_t)target % SMALLEST_PAGE >= sizeof *prefix &&
      prefix->magic == INSTR_PREFIX_MAGIC && prefix->name_id)
    return prefix->name_id;

  for (unsigned way = 0; way < CACHE_WAYS; way++) {
    const struct cached_target *entry = cache_entry(image, target, way);
    uint64_t name_id = entry->name_id;
    if (name_id && (entry->check ^ name_id) == key)
      return name_id;
  }
  return identify_and_cache(image, target, key);
}

__attribute__((noinline)) static int admit_target(struct instr_target_table *table, void *target,
                                                  struct image *image, uint64_t key) {
  /* Nothing can be named before the image is registered. The key is then the plain address, which
   * targets_name_early_calls names later. */
  if (!image)
    return value_table_admit(&table->values, key);
  int cell = target_table_cell(table, target_name_id(image, target, key));
  table->values.cells[cell].key = key;
  return cell;
}

EXPORT void __instr_find_target(struct instr_target_table *table, void *target, uint8_t *hint,
                                struct instr_image *image) {
  uint64_t key = (uintptr_t)target ^ image->target_salt;
  int cell = find_key(&table->values, key);
  count_hit(&table->values,
            cell == NO_CELL ? admit_target(table, target, image_of(image), key) : cell, hint);
}
