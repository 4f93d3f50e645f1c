#include "targets.h"

#include "fork.h"
#include "image.h"
#include "symbols.h"
#include "text.h"
#include "words.h"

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

/* The size of a label at an address that may be nonsense, or 0. */
static size_t readable_label_size(const char *label) {
  size_t limit = PAGE - (uintptr_t)label % PAGE;
  for (; limit <= MAX_LABEL_SIZE && sys_readable(label + limit - 1, 1); limit += PAGE) {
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

/* A function with hand-written probes gives its name only once it is called. So the label starts
 * with the address, by which the reader finds that name. */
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
  const struct head *head = &image->store.head;
  for (uint32_t m = 0; m < head->header->module_count; m++) {
    const struct instr_tally_module *module = &head_modules(head)[m];
    struct instr_target_table *table = words_target_tables(module, image->section);
    for (uint32_t t = 0; t < module->target_table_count; t++, table++)
      for (unsigned i = 0; i < INSTR_TABLE_SIZE; i++)
        if (table->values.cells[i].hits && !table->name_ids[i])
          table->name_ids[i] =
              target_identify(image, pointer_to((uintptr_t)table->values.cells[i].key));
  }
}

static struct cached_target *cache_entry(struct image *image, const void *target, unsigned way) {
  uint32_t home = (uint32_t)(uintptr_t)target * INSTR_HASH_MULTIPLIER >> (32 - TARGET_CACHE_BITS);
  return &image->targets.entries[(home + way) % CACHE_SIZE];
}

static uint64_t identify_and_cache(struct image *image, const void *target, uint64_t key) {
  /* A signal handler has interrupted the runtime. No label has this id, so the call counts only in
   * its site's total. */
  if (process_is_locked_by_caller(&this_process))
    return key | 1;
  uint64_t signals = runtime_lock(&this_process);
  uint64_t name_id = target_identify(image, target);
  unsigned way = 0;
  while (way < CACHE_WAYS && cache_entry(image, target, way)->name_id)
    way++;
  if (way == CACHE_WAYS)
    way = (unsigned)process_random(&this_process) % CACHE_WAYS;
  struct cached_target *entry = cache_entry(image, target, way);
  entry->check = key ^ name_id;
  entry->name_id = name_id;
  process_unlock(&this_process, signals);
  return name_id;
}

uint64_t target_name_id(struct image *image, const void *target, uint64_t key) {
  /* The usual case. The prefix is on the page that the program is about to jump to. */
  const loose_prefix *prefix = prefix_of(target);
  if (is_inside(image, target) && (uintptr_t)target % PAGE >= sizeof *prefix &&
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
