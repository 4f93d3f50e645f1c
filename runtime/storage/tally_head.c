#include "storage/tally_head.h"

#include "os/strings.h"
#include "os/sys.h"

enum { CHECKED_SIZE = 256 * 1024 };

static uint64_t module_word_count(const struct instr_module *module) {
  uint64_t table_bytes = (uint64_t)module->value_table_count * sizeof(struct instr_value_table) +
                         (uint64_t)module->target_table_count * sizeof(struct instr_target_table);
  return module->counter_count + table_bytes / sizeof(uint64_t);
}

uint64_t *head_first_word(const struct instr_image *image) {
  uint64_t *first = NULL;
  for (const struct instr_module *module = image->modules_begin; module < image->modules_end;
       module++)
    if (module_word_count(module) && (!first || (uintptr_t)module->words < (uintptr_t)first))
      first = module->words;
  uintptr_t header = ((uintptr_t)first - sizeof(struct instr_extent)) / PAGE * PAGE;
  return first ? pointer_to(header + sizeof(struct instr_extent)) : NULL;
}

static void describe_modules(struct instr_tally_header *header, const struct instr_image *image) {
  struct instr_tally_module *entries = (struct instr_tally_module *)(header + 1);
  uintptr_t first_word = (uintptr_t)head_first_word(image);
  uint64_t offset = sizeof *header + header->module_count * sizeof *entries;
  for (uint32_t i = 0; i < header->module_count; i++) {
    const struct instr_module *module = &image->modules_begin[i];
    struct instr_tally_module *entry = &entries[i];
    uint64_t words = module_word_count(module);
    entry->table_hash = module->table_hash;
    entry->table_offset = offset;
    entry->first_word = words ? ((uintptr_t)module->words - first_word) / sizeof(uint64_t) : 0;
    entry->table_size = module->table_size;
    entry->counter_count = module->counter_count;
    entry->value_table_count = module->value_table_count;
    entry->target_table_count = module->target_table_count;
    offset += module->table_size;
    if (entry->first_word + words > header->shard_words)
      header->shard_words = entry->first_word + words;
  }
  header->build = instr_name_id((const char *)entries, header->module_count * sizeof *entries);
}

int head_create(struct tally_head *head, const struct instr_image *image) {
  size_t count = (size_t)(image->modules_end - image->modules_begin);
  uint64_t size = sizeof(struct instr_tally_header) + count * sizeof(struct instr_tally_module);
  for (size_t i = 0; i < count; i++)
    size += image->modules_begin[i].table_size;
  size = round_to_pages(size);

  struct instr_tally_header *header = sys_map_zeros(NULL, (size_t)size);
  if (!header)
    return -ENOMEM;
  bytes_copy(header->ident, INSTR_FILE_IDENT, sizeof INSTR_FILE_IDENT);
  header->version = INSTR_FILE_VERSION;
  header->form = INSTR_FORM_TALLY;
  header->first_extent = size;
  header->end = size;
  header->module_count = (uint32_t)count;
  describe_modules(header, image);
  *head = (struct tally_head){header, NULL, image->modules_begin};
  return 0;
}

void head_destroy(struct tally_head *head) {
  size_t size = head_size(head);
  if (head->whole != (const uint8_t *)head->header)
    sys_unmap(head->whole, size);
  sys_unmap(head->header, size);
}

size_t head_shard_size(const struct tally_head *head) {
  return (size_t)round_to_pages(sizeof(struct instr_extent) +
                                head->header->shard_words * sizeof(uint64_t));
}

/* While the image is loaded, its tables are a safer source than a file, which can be cut. */
static void copy_tables(struct tally_head *head) {
  if (!head->modules || head->whole == (const uint8_t *)head->header)
    return;
  sys_unmap(head->whole, head_size(head));
  uint8_t *whole = (uint8_t *)head->header;
  for (uint32_t i = 0; i < head->header->module_count; i++) {
    const struct instr_tally_module *entry = &head_modules(head)[i];
    bytes_copy(whole + entry->table_offset, head->modules[i].table, entry->table_size);
  }
  head->whole = whole;
}

void head_leave_image(struct tally_head *head) {
  if (!head->whole)
    copy_tables(head);
  head->modules = NULL;
}

/* Comparing megabytes of tables would double the time of a short run. So each run compares only one
 * part of large tables, chosen by its process id. The reader checks them all. */
static bool tables_match(const struct tally_head *head, const uint8_t *file, uint32_t pid) {
  uint64_t parts = (head_size(head) + CHECKED_SIZE - 1) / CHECKED_SIZE;
  uint64_t begin = pid % (uint32_t)parts * (uint64_t)CHECKED_SIZE;
  uint64_t end = begin + CHECKED_SIZE;
  for (uint32_t i = 0; i < head->header->module_count; i++) {
    const struct instr_tally_module *entry = &head_modules(head)[i];
    const uint8_t *table =
        head->modules ? head->modules[i].table : head->whole + entry->table_offset;
    uint64_t from = entry->table_offset > begin ? entry->table_offset : begin;
    uint64_t to = entry->table_offset + entry->table_size;
    if (to > end)
      to = end;
    if (from < to && !bytes_equal(file + from, table + (from - entry->table_offset), to - from))
      return false;
  }
  return true;
}

static bool matches(const struct tally_head *head, const uint8_t *file) {
  const uint8_t *ours = (const uint8_t *)head->header;
  size_t before_end = offsetof(struct instr_tally_header, end);
  size_t after_end = before_end + sizeof head->header->end;
  size_t losses = offsetof(struct instr_tally_header, losses);
  return bytes_equal(file, ours, before_end) &&
         bytes_equal(file + after_end, ours + after_end, losses - after_end) &&
         bytes_equal(file + sizeof *head->header, head_modules(head),
                     head->header->module_count * sizeof(struct instr_tally_module)) &&
         tables_match(head, file, (uint32_t)SYS(getpid));
}

int head_compare(struct tally_head *head, int fd) {
  void *file = NULL;
  int error = sys_map_file(fd, 0, head_size(head), PROT_READ, MAP_PRIVATE, &file);
  if (error)
    return error;
  bool same = matches(head, file);
  if (same && !head->whole)
    head->whole = file;
  else
    sys_unmap(file, head_size(head));
  return same ? 0 : -EBADMSG;
}

int head_write(struct tally_head *head, int fd, uint64_t end) {
  copy_tables(head);
  /* A file's copy of the header has that file's end and losses. */
  struct instr_tally_header header = *head->header;
  header.end = end;
  int error = sys_write_at(fd, head->whole, head_size(head), 0);
  return error ? error : sys_write_at(fd, &header, sizeof header, 0);
}
