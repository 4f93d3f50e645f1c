#include "tally/read.h"

#include "support/checksum.h"
#include "support/file.h"
#include "tally/manual_probes.h"

#include <fcntl.h>
#include <string.h>

enum {
  VALUE_TABLE_WORDS = sizeof(struct instr_value_table) / sizeof(uint64_t),
  TARGET_TABLE_WORDS = sizeof(struct instr_target_table) / sizeof(uint64_t)
};

static const char impossible_count[] = "a counter is larger than any run could make it";

typedef struct {
  fb_tally_reader *reader;
  fb_store *store;
  int file;
  struct instr_tally_header header;
  const struct instr_tally_module *modules;
  bool has_shards;
} tally;

/* Returns a number whose top bit is set if `count` must be damage. Counters have no checksum, but
 * it would take centuries for one to get this far from 0. A small negative count is valid, because
 * a reset subtracts. */
static uint64_t implausibility(uint64_t count) {
  return count + (UINT64_C(1) << 62);
}

static fb_problem read_header(tally *in) {
  /* The runtime grows the file before it raises `end`, so the size must be read after the
   * header. */
  uint64_t size = 0;
  fb_problem problem = fb_file_read(in->file, 0, &in->header, sizeof in->header);
  if (!problem)
    problem = fb_file_size(in->file, &size);
  if (problem)
    return problem;
  const struct instr_tally_header *header = &in->header;
  if (size < header->end)
    return fb_cut_short;
  uint64_t modules_size = (uint64_t)header->module_count * sizeof *in->modules;
  if (header->first_extent > header->end ||
      !fb_fits(sizeof *header, modules_size, header->first_extent))
    return "the file header is inconsistent";
  fb_buffer *modules = &in->reader->modules;
  problem = fb_file_read_buffer(in->file, sizeof *header, modules_size, modules);
  if (!problem && instr_name_id((const char *)modules->bytes, modules->size) != header->build)
    return "the list of modules fails its checksum";
  in->modules = (const struct instr_tally_module *)modules->bytes;
  return problem;
}

/* Modules may not overlap, or they could claim memory out of all proportion to the file. */
static fb_problem check_modules(const tally *in) {
  uint64_t table_bytes = 0;
  uint64_t used_words = 0;
  for (uint32_t i = 0; i < in->header.module_count; i++) {
    const struct instr_tally_module *module = &in->modules[i];
    uint64_t words = module->counter_count +
                     (uint64_t)module->value_table_count * VALUE_TABLE_WORDS +
                     (uint64_t)module->target_table_count * TARGET_TABLE_WORDS;
    if (!fb_fits(module->table_offset, module->table_size, in->header.first_extent) ||
        !fb_fits(table_bytes, module->table_size, in->header.first_extent))
      return "a module table lies outside its part of the file";
    if (!fb_fits(module->first_word, words, in->header.shard_words) ||
        !fb_fits(used_words, words, in->header.shard_words))
      return "a module's counters lie outside the shard";
    table_bytes += module->table_size;
    used_words += words;
  }
  return NULL;
}

static bool add_label(fb_set *labels, fb_arena *arena, uint64_t name_id, fb_label text) {
  if (fb_set_find(labels, name_id, NULL, NULL))
    return true;
  fb_label *own = fb_arena_array(arena, 1, sizeof *own);
  if (!own || !text.name || !text.file)
    return false;
  *own = text;
  return fb_set_add(labels, name_id, own);
}

static fb_problem label_functions(fb_tally_reader *reader, const fb_decoded_module *module) {
  fb_buffer *text = &reader->bytes;
  for (uint32_t i = 0; i < module->function_count; i++) {
    fb_label own = {module->functions[i].identity.name, module->functions[i].label_file};
    text->size = 0;
    fb_put_bytes(text, own.name, strlen(own.name) + 1);
    fb_put_bytes(text, own.file, strlen(own.file) + 1);
    if (text->failed || !add_label(&reader->labels, &reader->build.arena,
                                   instr_name_id((const char *)text->bytes, text->size), own))
      return fb_no_memory;
  }
  return NULL;
}

static bool is_declared(const tally *in) {
  return in->header.module_count == 1 && !in->modules->table_size;
}

static fb_problem read_module_table(tally *in, uint32_t index, bool decode) {
  fb_tally_reader *reader = in->reader;
  const struct instr_tally_module *module = &in->modules[index];
  fb_buffer *bytes = &reader->bytes;
  fb_problem problem =
      fb_file_read_buffer(in->file, module->table_offset, module->table_size, bytes);
  if (problem)
    return problem;
  if (!is_declared(in) && fb_hash(bytes->bytes, bytes->size) != module->table_hash)
    return "a module table fails its checksum";
  if (!decode)
    return NULL;
  fb_build_module *own = &reader->build.modules[index];
  own->counter_count = module->counter_count;
  own->value_table_count = module->value_table_count;
  own->cell_table_count = (size_t)module->value_table_count + module->target_table_count;
  own->is_declared = is_declared(in);
  if (own->is_declared)
    return NULL;
  fb_decoded_module *table = &own->table;
  problem = fb_module_decode(module, bytes->bytes, &reader->build.arena, &in->store->pool, table);
  return problem ? problem : label_functions(reader, table);
}

static void forget_build(fb_tally_reader *reader) {
  fb_build_free(&reader->build);
  fb_set_free(&reader->labels);
  fb_buffer_free(&reader->decoded_modules);
}

static fb_problem read_build(tally *in) {
  fb_tally_reader *reader = in->reader;
  fb_buffer *decoded = &reader->decoded_modules;
  bool is_new = !decoded->bytes || decoded->size != reader->modules.size ||
                memcmp(decoded->bytes, in->modules, decoded->size) != 0;
  if (is_new) {
    fb_build *build = &reader->build;
    if (!fb_build_solve(build, in->store))
      return fb_no_memory;
    forget_build(reader);
    build->modules = fb_arena_array(&build->arena, in->header.module_count, sizeof *build->modules);
    if (!build->modules)
      return fb_no_memory;
    build->module_count = in->header.module_count;
  }
  fb_problem problem = NULL;
  for (uint32_t i = 0; i < in->header.module_count && !problem; i++)
    problem = read_module_table(in, i, is_new);
  if (is_new && !problem)
    fb_put_buffer(decoded, &reader->modules);
  return decoded->failed ? fb_no_memory : problem;
}

/* `name_ids` is NULL for a table of values. */
static fb_problem add_cells(fb_entry_list *list, const struct instr_value_table *table,
                            const uint64_t *name_ids) {
  for (size_t i = 0; i < INSTR_TABLE_SIZE; i++) {
    const struct instr_cell *cell = &table->cells[i];
    if (!cell->hits)
      continue;
    if (implausibility(cell->hits) > INT64_MAX)
      return impossible_count;
    uint64_t value = name_ids ? name_ids[i] : cell->key ^ INSTR_VALUE_SALT;
    fb_entry entry = {(int64_t)value, fb_no_text, fb_no_text, cell->hits};
    if (cell->hits <= INT64_MAX && !fb_entry_list_add(list, &entry))
      return fb_no_memory;
  }
  return NULL;
}

static fb_problem add_words(const struct instr_tally_module *header, const uint64_t *words,
                            fb_build_module *module) {
  uint64_t *counters = module->offered.counters;
  uint64_t implausible = 0;
  for (uint32_t i = 0; i < header->counter_count; i++) {
    uint64_t count = words[i] & module->masks[i];
    counters[i] += count;
    implausible |= implausibility(count) | implausibility(counters[i]);
  }
  fb_build_offer_stamps(module, words);
  fb_problem problem = implausible > INT64_MAX ? impossible_count : NULL;
  const struct instr_value_table *values = (const void *)(words + header->counter_count);
  const struct instr_target_table *targets = (const void *)(values + header->value_table_count);
  fb_entry_list *list = module->offered.cell_tables;
  for (uint32_t i = 0; i < header->value_table_count && !problem; i++)
    problem = add_cells(list++, &values[i], NULL);
  for (uint32_t i = 0; i < header->target_table_count && !problem; i++)
    problem = add_cells(list++, &targets[i].values, targets[i].name_ids);
  return problem;
}

/* `offset` and `size` are those of the shard's extent. */
static fb_problem read_shard(tally *in, uint64_t offset, uint64_t size) {
  offset += sizeof(struct instr_extent);
  if (in->header.shard_words > (size - sizeof(struct instr_extent)) / sizeof(uint64_t))
    return "a shard is too small for its counters";
  fb_build *build = &in->reader->build;
  fb_buffer *bytes = &in->reader->bytes;
  fb_problem problem =
      fb_file_read_sparse(in->file, offset, in->header.shard_words * sizeof(uint64_t), bytes);
  for (uint32_t i = 0; i < build->module_count && !problem; i++) {
    const struct instr_tally_module *header = &in->modules[i];
    /* Nothing is allocated until a shard has been read, so that the size of the file bounds the
     * memory. */
    if (!in->has_shards && !fb_build_start_offer(build, &build->modules[i]))
      return fb_no_memory;
    problem =
        add_words(header, (const uint64_t *)bytes->bytes + header->first_word, &build->modules[i]);
  }
  in->has_shards = true;
  return problem;
}

static fb_problem read_labels(tally *in, uint64_t offset, uint64_t size, bool has_gaps) {
  fb_tally_reader *reader = in->reader;
  fb_problem problem = fb_file_read_buffer(in->file, offset, size, &reader->bytes);
  if (problem)
    return problem;
  const char *name = (const char *)reader->bytes.bytes;
  for (const char *end = name + size; name < end;) {
    if (has_gaps && !*name) {
      name++;
      continue;
    }
    const char *name_end = memchr(name, 0, (size_t)(end - name));
    const char *file_end = name_end ? memchr(name_end + 1, 0, (size_t)(end - name_end - 1)) : NULL;
    if (!file_end)
      return has_gaps ? NULL : "a list of names ends in the middle of one";
    fb_label text = {fb_intern(&in->store->pool, name), fb_intern(&in->store->pool, name_end + 1)};
    uint64_t name_id = instr_name_id(name, (uint64_t)(file_end + 1 - name));
    if (is_declared(in) && !fb_set_find(&reader->file_labels, name_id, NULL, NULL))
      fb_put_bytes(&reader->ordered_labels, &text, sizeof text);
    if (reader->ordered_labels.failed ||
        !add_label(&reader->file_labels, &reader->file_arena, name_id, text))
      return fb_no_memory;
    name = file_end + 1;
  }
  return NULL;
}

static fb_problem read_spares(tally *in, uint64_t offset, const struct instr_extent *extent,
                              enum instr_extent_kind wanted) {
  struct {
    uint64_t shard_size;
    uint64_t label_bytes;
  } spares = {0, 0};
  if (extent->size < sizeof(struct instr_spares))
    return "an extent has an impossible size";
  fb_problem problem = fb_file_read(in->file, offset + offsetof(struct instr_spares, shard_size),
                                    &spares, sizeof spares);
  if (problem)
    return problem;
  if (wanted == INSTR_EXTENT_NAMES)
    return read_labels(in, offset + offsetof(struct instr_spares, labels),
                       spares.label_bytes < INSTR_SPARE_LABEL_BYTES ? spares.label_bytes
                                                                    : INSTR_SPARE_LABEL_BYTES,
                       true);
  if (extent->used &&
      (spares.shard_size < sizeof *extent ||
       extent->used > (extent->size - sizeof(struct instr_spares)) / spares.shard_size))
    return "spare counters overflow their extent";
  for (uint64_t i = 0; i < extent->used && !problem; i++)
    problem = read_shard(in, offset + sizeof(struct instr_spares) + i * spares.shard_size,
                         spares.shard_size);
  return problem;
}

/* Reads the shards or the names of one extent, as `wanted` says. */
static fb_problem read_extent(tally *in, uint64_t offset, const struct instr_extent *extent,
                              enum instr_extent_kind wanted) {
  if (extent->kind == INSTR_EXTENT_SPARES)
    return read_spares(in, offset, extent, wanted);
  if (extent->kind != INSTR_EXTENT_BLOCK && extent->kind != INSTR_EXTENT_NAMES)
    return "an extent is of no known kind";
  if (extent->kind != wanted)
    return NULL;
  if (wanted == INSTR_EXTENT_BLOCK)
    return read_shard(in, offset, extent->size);
  if (extent->used > extent->size - sizeof *extent)
    return "a list of names overflows its extent";
  return read_labels(in, offset + sizeof *extent, extent->used, false);
}

static fb_problem read_extents(tally *in, enum instr_extent_kind kind) {
  struct instr_extent extent;
  for (uint64_t offset = in->header.first_extent; offset < in->header.end; offset += extent.size) {
    fb_problem problem = fb_file_read(in->file, offset, &extent, sizeof extent);
    if (problem)
      return problem;
    if (extent.size < sizeof extent || !fb_fits(offset, extent.size, in->header.end))
      return "an extent has an impossible size";
    problem = read_extent(in, offset, &extent, kind);
    if (problem)
      return problem;
  }
  return NULL;
}

static void name_target(const fb_tally_reader *reader, fb_entry *target) {
  const fb_label *text = fb_set_find(&reader->labels, (uint64_t)target->value, NULL, NULL);
  if (!text)
    text = fb_set_find(&reader->file_labels, (uint64_t)target->value, NULL, NULL);
  *target = (fb_entry){0, text ? text->name : NULL, text ? text->file : NULL, target->count};
}

static void name_targets(const fb_tally_reader *reader) {
  for (uint32_t i = 0; i < reader->build.module_count; i++) {
    const fb_build_module *module = &reader->build.modules[i];
    for (size_t j = module->value_table_count; j < module->cell_table_count; j++)
      for (size_t k = 0; k < module->offered.cell_tables[j].count; k++)
        name_target(reader, &module->offered.cell_tables[j].entries[k]);
  }
}

static fb_problem describe_losses(uint32_t losses) {
  if (losses & ~INSTR_LOSS_SHARED)
    return fb_counts_missing;
  if (losses)
    return fb_counters_shared;
  return NULL;
}

fb_problem fb_read_tally(fb_tally_reader *reader, int file, fb_store *store, uint64_t weight) {
  fb_set_free(&reader->file_labels);
  fb_arena_reset(&reader->file_arena);
  reader->ordered_labels.size = 0;
  tally in = {.reader = reader, .store = store, .file = file};
  /* Reading ahead would bring in holes; see fb_file_read_sparse. */
  posix_fadvise(file, 0, 0, POSIX_FADV_RANDOM);
  fb_problem problem = read_header(&in);
  if (!problem)
    problem = check_modules(&in);
  if (!problem)
    problem = read_build(&in);
  /* A running program writes a name before the cell that uses it, so the names are read last. */
  if (!problem)
    problem = read_extents(&in, INSTR_EXTENT_BLOCK);
  if (!problem)
    problem = read_extents(&in, INSTR_EXTENT_NAMES);
  if (problem)
    return problem;

  reader->losses = describe_losses(in.header.losses);
  if (!is_declared(&in) && !fb_build_bind(&reader->build, store))
    return fb_no_memory;
  if (!in.has_shards)
    return NULL;
  name_targets(reader);
  if (is_declared(&in))
    return fb_read_declared(reader->build.modules, &reader->ordered_labels, store, weight);
  return fb_build_accept(&reader->build, store, weight) ? NULL : fb_no_memory;
}

fb_problem fb_finish_tallies(fb_tally_reader *reader, fb_store *store) {
  return fb_build_solve(&reader->build, store) ? NULL : fb_no_memory;
}

void fb_tally_reader_free(fb_tally_reader *reader) {
  forget_build(reader);
  fb_set_free(&reader->file_labels);
  fb_arena_free(&reader->file_arena);
  fb_buffer_free(&reader->ordered_labels);
  fb_buffer_free(&reader->modules);
  fb_buffer_free(&reader->bytes);
}
