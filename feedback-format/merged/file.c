#include "merged/file.h"

#include "model/summary.h"
#include "support/compress.h"
#include "support/count.h"

static fb_problem read_head(fb_merged_file *merged) {
  fb_merged_header *header = &merged->header;
  fb_problem problem = fb_file_read(merged->file, 0, header, sizeof *header);
  if (problem)
    return problem;
  if (header->section_count < FB_SECTIONS || header->section_count > FB_MOST_SECTIONS)
    return "the file header has an impossible number of sections";
  size_t size = sizeof *header + header->section_count * sizeof(fb_section);
  uint64_t checksum = 0;
  problem = fb_file_read_buffer(merged->file, 0, size + sizeof checksum, &merged->packed);
  if (problem)
    return problem;
  const uint8_t *bytes = merged->packed.bytes;
  memcpy(&checksum, bytes + size, sizeof checksum);
  if (checksum != fb_hash(bytes, size))
    return "the file header fails its checksum";
  memcpy(merged->sections, bytes + sizeof *header, size - sizeof *header);
  return NULL;
}

/* The sections must cover the file without gaps, or some byte would have no checksum. */
static fb_problem check_sections(const fb_merged_file *merged, uint64_t offset) {
  for (uint32_t i = 0; i < merged->header.section_count; i++) {
    const fb_section *section = &merged->sections[i];
    if (section->offset != offset || !fb_fits(offset, section->size, merged->header.file_size))
      return "the sections do not fill the file";
    if (i < FB_SECTIONS ? section->kind != i + 1 : section->kind <= FB_SECTIONS)
      return "the sections are out of order";
    if (i >= FB_SECTIONS && section->flags & FB_SECTION_REQUIRED)
      return fb_newer_feature;
    offset += section->size;
  }
  return offset == merged->header.file_size ? NULL : "the sections do not fill the file";
}

fb_problem fb_merged_open(fb_merged_file *merged, int file, fb_store *store) {
  merged->file = file;
  merged->store = store;
  merged->index = NULL;
  uint64_t size = 0;
  fb_problem problem = read_head(merged);
  if (!problem)
    problem = fb_file_size(file, &size);
  if (problem)
    return problem;
  if (size != merged->header.file_size)
    return size < merged->header.file_size ? fb_cut_short : "the file has bytes after its end";
  if (merged->header.phases >> FB_PHASES)
    return fb_newer_feature;
  problem = check_sections(merged, merged->packed.size);
  if (problem)
    return problem;
  merged->is_lean = merged->sections[FB_SECTION_CHUNKS].flags & FB_SECTION_LEAN;
  merged->decoder.is_plain = merged->header.prefix.version < FB_MERGED_VERSION;
  if (merged->is_lean && merged->decoder.is_plain)
    return fb_newer_feature;
  uint64_t index_size = merged->sections[FB_SECTION_INDEX].size;
  merged->chunk_count = (uint32_t)(index_size / sizeof(fb_index_entry));
  if (!index_size || index_size != (uint64_t)merged->chunk_count * sizeof(fb_index_entry))
    return "the index has an impossible size";
  return NULL;
}

uint64_t fb_peek_index_size(int file) {
  fb_section index = {0};
  uint64_t offset = sizeof(fb_merged_header) + FB_SECTION_INDEX * sizeof index;
  return fb_file_read(file, offset, &index, sizeof index) ? 0 : index.size;
}

void fb_merged_follow(fb_merged_file *merged, const fb_merged_file *opened, uint32_t end) {
  merged->file = opened->file;
  merged->store = opened->store;
  merged->header = opened->header;
  memcpy(merged->sections, opened->sections, FB_SECTIONS * sizeof *merged->sections);
  merged->chunk_count = opened->chunk_count;
  merged->is_lean = opened->is_lean;
  merged->reads_all = opened->reads_all;
  merged->decoder.is_plain = opened->decoder.is_plain;
  merged->index = opened->index;
  merged->window.size = 0;
  merged->ahead = end < opened->chunk_count ? opened->index[end].offset
                                            : opened->sections[FB_SECTION_CHUNKS].size;
}

static fb_problem read_section(fb_merged_file *merged, uint32_t number) {
  const fb_section *section = &merged->sections[number];
  fb_buffer *bytes = &merged->packed;
  fb_problem problem = fb_file_read_buffer(merged->file, section->offset, section->size, bytes);
  if (!problem && fb_hash(bytes->bytes, bytes->size) != section->checksum)
    return "a section fails its checksum";
  return problem;
}

/* Checks the index that read_section has just read, and keeps it. */
static fb_problem check_index(fb_merged_file *merged) {
  const fb_index_entry *entries = (const fb_index_entry *)merged->packed.bytes;
  fb_buffer *checksums = &merged->raw;
  checksums->size = 0;
  uint64_t offset = 0;
  for (uint32_t i = 0; i < merged->chunk_count; i++) {
    if (entries[i].offset != offset)
      return "the chunks do not fill their section";
    for (size_t part = 0; part < FB_PARTS; part++)
      offset += entries[i].sizes[part];
    fb_put_fixed(checksums, entries[i].checksums[FB_PART_LAYOUTS]);
  }
  if (checksums->failed)
    return fb_no_memory;
  if (offset != merged->sections[FB_SECTION_CHUNKS].size)
    return "the chunks do not fill their section";
  if (fb_hash(checksums->bytes, checksums->size) != merged->header.prefix.build)
    return "the index does not belong to the file header";
  fb_buffer spare = merged->index_bytes;
  merged->index_bytes = merged->packed;
  merged->packed = spare;
  merged->index = entries;
  return NULL;
}

fb_problem fb_merged_verify(fb_merged_file *merged) {
  fb_problem problem = NULL;
  for (uint32_t i = 0; i < merged->header.section_count && !problem; i++) {
    problem = i == FB_SECTION_CHUNKS && merged->reads_all ? NULL : read_section(merged, i);
    if (!problem && i == FB_SECTION_INDEX)
      problem = check_index(merged);
  }
  return problem;
}

fb_problem fb_merged_summary(fb_merged_file *merged, bool keep, fb_summary *summary) {
  fb_problem problem = read_section(merged, FB_SECTION_SUMMARY);
  if (problem)
    return problem;
  fb_cursor cursor = {.next = merged->packed.bytes,
                      .end = merged->packed.bytes + merged->packed.size,
                      .arena = keep ? &merged->store->arena : &merged->scratch};
  *summary = fb_get_summary(&cursor);
  return fb_cursor_finish(&cursor);
}

/* If the pack cannot be inflated, the returned cursor holds that problem. */
static fb_cursor open_pack(fb_merged_file *merged, const uint8_t *pack, size_t size,
                           fb_arena *arena) {
  fb_problem problem = fb_unpack(pack, size, &merged->raw);
  if (problem)
    return (fb_cursor){.problem = problem};
  return fb_start_decoding(&merged->raw, arena, &merged->store->pool);
}

fb_problem fb_merged_add_sources(fb_merged_file *merged) {
  fb_problem problem = read_section(merged, FB_SECTION_SOURCES);
  if (problem)
    return problem;
  fb_cursor cursor = open_pack(merged, merged->packed.bytes, merged->packed.size, &merged->scratch);
  problem = fb_cursor_finish(&cursor);
  for (uint32_t i = 0; !problem && i < cursor.string_count; i++)
    if (!fb_store_source(merged->store, cursor.strings[i]))
      problem = fb_no_memory;
  return problem;
}

fb_problem fb_merged_add_first_runs(fb_merged_file *merged, const fb_function_list *chunks) {
  if (merged->header.section_count <= FB_SECTION_FIRST_RUNS ||
      merged->sections[FB_SECTION_FIRST_RUNS].kind != FB_SECTION_FIRST_RUNS + 1)
    return NULL;
  fb_problem problem = read_section(merged, FB_SECTION_FIRST_RUNS);
  if (problem)
    return problem;
  fb_cursor cursor = open_pack(merged, merged->packed.bytes, merged->packed.size, &merged->scratch);
  for (uint32_t i = 0; i < merged->chunk_count; i++) {
    for (size_t j = 0; j < chunks[i].count; j++) {
      uint64_t stamp = fb_get_number(&cursor);
      if (stamp)
        chunks[i].functions[j]->first_run =
            fb_earlier_stamp(chunks[i].functions[j]->first_run, stamp);
    }
  }
  return fb_cursor_finish(&cursor);
}

static fb_problem read_entry(const fb_merged_file *merged, uint32_t number, fb_index_entry *entry) {
  if (merged->index) {
    *entry = merged->index[number];
    return NULL;
  }
  uint64_t offset = merged->sections[FB_SECTION_INDEX].offset + (uint64_t)number * sizeof *entry;
  return fb_file_read(merged->file, offset, entry, sizeof *entry);
}

/* Makes `window` hold this range of the chunks, which may take those up to `ahead` with it. */
static fb_problem read_window(fb_merged_file *merged, uint64_t offset, uint64_t size) {
  if (merged->window.size && offset >= merged->window_offset &&
      fb_fits(offset - merged->window_offset, size, merged->window.size))
    return NULL;
  if (merged->ahead > offset + size)
    size = merged->ahead - offset;
  merged->window_offset = offset;
  fb_problem problem = fb_file_read_buffer(
      merged->file, merged->sections[FB_SECTION_CHUNKS].offset + offset, size, &merged->window);
  if (problem)
    merged->window.size = 0;
  return problem;
}

static const uint8_t *chunk_bytes(const fb_merged_file *merged, const fb_index_entry *entry) {
  return merged->window.bytes + (entry->offset - merged->window_offset);
}

/* Comparing with layouts that have been checked is quicker than working out a checksum. */
static bool has_layouts_of(const fb_merged_file *merged, const fb_index_entry *entry,
                           const fb_chunk *chunk) {
  return chunk->pus && chunk->checksum == entry->checksums[FB_PART_LAYOUTS] &&
         chunk->pack.size == entry->sizes[FB_PART_LAYOUTS] &&
         memcmp(chunk->pack.bytes, chunk_bytes(merged, entry), chunk->pack.size) == 0;
}

/* Reads the first `part_count` parts of a chunk into `window`. */
static fb_problem read_chunk(fb_merged_file *merged, uint32_t number, size_t part_count,
                             const fb_chunk *known, fb_index_entry *entry) {
  fb_problem problem = read_entry(merged, number, entry);
  if (problem)
    return problem;
  if (entry->checksum != fb_index_entry_checksum(entry) || entry->number != number)
    return "an index entry fails its checksum";
  uint64_t size = 0;
  for (size_t i = 0; i < part_count; i++)
    size += entry->sizes[i];
  const fb_section *chunks = &merged->sections[FB_SECTION_CHUNKS];
  if (!fb_fits(entry->offset, size, chunks->size))
    return "a chunk lies outside its section";
  problem = read_window(merged, entry->offset, size);
  if (problem)
    return problem;
  const uint8_t *part = chunk_bytes(merged, entry);
  for (size_t i = 0; i < part_count && !problem; part += entry->sizes[i++])
    if (!(i == FB_PART_LAYOUTS && has_layouts_of(merged, entry, known)) &&
        fb_hash(part, entry->sizes[i]) != entry->checksums[i])
      problem = "a chunk fails its checksum";
  return problem;
}

static void start_part(fb_merged_file *merged, const fb_index_entry *entry, size_t part) {
  const uint8_t *bytes = chunk_bytes(merged, entry);
  for (size_t i = 0; i < part; i++)
    bytes += entry->sizes[i];
  fb_start_part(&merged->decoder.part,
                fb_form_of_part(part, merged->header.prefix.version, merged->is_lean), bytes,
                entry->sizes[part], &merged->scratch, &merged->store->pool);
}

static fb_problem decode_layouts(fb_merged_file *merged, const fb_index_entry *entry,
                                 fb_arena *arena, fb_chunk *out) {
  *out = (fb_chunk){0};
  fb_arena_reset(arena);
  start_part(merged, entry, FB_PART_LAYOUTS);
  fb_chunk chunk = {.checksum = entry->checksums[FB_PART_LAYOUTS],
                    .pack.size = entry->sizes[FB_PART_LAYOUTS]};
  const fb_pu_layouts *pus = fb_get_layouts(&merged->decoder, &chunk.pu_count);
  fb_problem problem = fb_end_part(&merged->decoder.part);
  for (uint32_t i = 0; i < chunk.pu_count && !problem; i++)
    if (fb_chunk_of(pus[i].identity.name, merged->chunk_count) != entry->number)
      problem = "a function is in the wrong chunk";
  if (problem)
    return problem;
  chunk.pack.bytes = fb_arena_copy(arena, chunk_bytes(merged, entry), chunk.pack.size);
  chunk.pus = fb_arena_array(arena, chunk.pu_count, sizeof *chunk.pus);
  if (!chunk.pack.bytes || !chunk.pus)
    return fb_no_memory;
  for (uint32_t i = 0; i < chunk.pu_count; i++)
    if (!fb_bind_pu(&merged->decoder, &pus[i], arena, &chunk.pus[i]))
      return fb_no_memory;
  *out = chunk;
  return NULL;
}

fb_problem fb_merged_add_chunk(fb_merged_file *merged, uint32_t number, uint64_t weight,
                               fb_arena *arena, fb_chunk *chunk) {
  merged->decoder.store = merged->store;
  merged->decoder.weight = weight;
  fb_arena_reset(&merged->scratch);
  size_t part_count = merged->store->keeps_copies ? FB_PARTS : FB_PART_COPIES;
  fb_index_entry entry;
  fb_problem problem =
      read_chunk(merged, number, merged->reads_all ? FB_PARTS : part_count, chunk, &entry);
  if (!problem && (!chunk->pus || chunk->checksum != entry.checksums[FB_PART_LAYOUTS]))
    problem = decode_layouts(merged, &entry, arena, chunk);
  for (size_t i = FB_PART_COUNTS; i < part_count && !problem; i++) {
    start_part(merged, &entry, i);
    if (i == FB_PART_COUNTS)
      fb_add_functions(&merged->decoder, chunk);
    else
      fb_add_copies(&merged->decoder, chunk);
    problem = fb_end_part(&merged->decoder.part);
  }
  return problem;
}

void fb_merged_free(fb_merged_file *merged) {
  fb_buffer_free(&merged->packed);
  fb_buffer_free(&merged->raw);
  fb_buffer_free(&merged->index_bytes);
  fb_buffer_free(&merged->window);
  fb_chunk_reader_free(&merged->decoder);
  fb_arena_free(&merged->scratch);
}
