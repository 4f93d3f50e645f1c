#include "merged/file.h"

#include "model/summary.h"
#include "support/compress.h"

static const fb_section *all_sections(const fb_merged_file *merged) {
  return (const fb_section *)(merged->head_bytes.bytes + sizeof(fb_merged_header));
}

static fb_problem read_head(fb_merged_file *merged) {
  fb_merged_header *header = &merged->head.header;
  fb_problem problem = fb_read(merged->head.from, 0, header, sizeof *header);
  if (problem)
    return problem;
  if (header->section_count < FB_SECTIONS || header->section_count > FB_MOST_SECTIONS)
    return "the file header has an impossible number of sections";
  size_t size = sizeof *header + header->section_count * sizeof(fb_section);
  uint64_t checksum = 0;
  problem = fb_read_buffer(merged->head.from, 0, size + sizeof checksum, &merged->head_bytes);
  if (problem)
    return problem;
  const uint8_t *bytes = merged->head_bytes.bytes;
  memcpy(&checksum, bytes + size, sizeof checksum);
  if (checksum != fb_hash(bytes, size))
    return "the file header fails its checksum";
  for (uint32_t i = 0; i < header->section_count && i < FB_ALL_SECTIONS; i++)
    merged->head.sections[i] = all_sections(merged)[i];
  return NULL;
}

/* The sections must cover the file without gaps, or some byte would have no checksum. */
static fb_problem check_sections(const fb_merged_file *merged, uint64_t offset) {
  for (uint32_t i = 0; i < merged->head.header.section_count; i++) {
    const fb_section *section = &all_sections(merged)[i];
    if (section->offset != offset || !fb_fits(offset, section->size, merged->head.header.file_size))
      return "the sections do not fill the file";
    if (i < FB_SECTIONS ? section->kind != i + 1 : section->kind <= FB_SECTIONS)
      return "the sections are out of order";
    if (i >= FB_SECTIONS && section->flags & FB_SECTION_REQUIRED)
      return fb_newer_feature;
    offset += section->size;
  }
  return offset == merged->head.header.file_size ? NULL : "the sections do not fill the file";
}

fb_problem fb_merged_open(fb_merged_file *merged, fb_readable from) {
  merged->head = (fb_merged_head){.from = from};
  merged->entries.size = merged->window.size = merged->ahead = 0;
  uint64_t size = 0;
  fb_problem problem = read_head(merged);
  if (!problem)
    problem = fb_readable_size(from, &size);
  if (problem)
    return problem;
  if (size != merged->head.header.file_size)
    return size < merged->head.header.file_size ? fb_cut_short : "the file has bytes after its end";
  if (merged->head.header.phases >> FB_PHASES)
    return fb_newer_feature;
  problem = check_sections(merged, merged->head_bytes.size);
  if (problem)
    return problem;
  merged->head.is_lean = merged->head.sections[FB_SECTION_CHUNKS].flags & FB_SECTION_LEAN;
  if (merged->head.is_lean && merged->head.header.prefix.version < FB_MERGED_VERSION)
    return fb_newer_feature;
  uint64_t index_size = merged->head.sections[FB_SECTION_INDEX].size;
  merged->head.chunk_count = (uint32_t)(index_size / sizeof(fb_index_entry));
  if (!index_size || index_size != (uint64_t)merged->head.chunk_count * sizeof(fb_index_entry))
    return "the index has an impossible size";
  return NULL;
}

uint64_t fb_peek_chunking(int file) {
  fb_section sections[FB_SECTIONS];
  bool is_read = !fb_file_read(file, sizeof(fb_merged_header), sections, sizeof sections);
  return is_read ? fb_chunking_of(sections) : 0;
}

static uint64_t size_of_parts(const fb_index_entry *entry, size_t part_count) {
  uint64_t size = 0;
  for (size_t i = 0; i < part_count; i++)
    size += entry->sizes[i];
  return size;
}

static fb_problem read_entries(fb_merged_file *merged, uint32_t first, uint32_t count) {
  uint64_t offset = merged->head.sections[FB_SECTION_INDEX].offset;
  merged->first_entry = first;
  fb_problem problem = fb_read_buffer(merged->head.from, offset + first * sizeof(fb_index_entry),
                                      count * sizeof(fb_index_entry), &merged->entries);
  if (problem)
    merged->entries.size = 0;
  return problem;
}

fb_problem fb_merged_follow(fb_merged_file *merged, const fb_merged_head *head, uint32_t first,
                            uint32_t count) {
  merged->head = *head;
  merged->window.size = 0;
  fb_problem problem = read_entries(merged, first, count);
  if (problem)
    return problem;
  const fb_index_entry *last = (const fb_index_entry *)merged->entries.bytes + count - 1;
  uint64_t size = size_of_parts(last, FB_PARTS);
  bool fits = fb_fits(last->offset, size, head->sections[FB_SECTION_CHUNKS].size);
  merged->ahead = fits ? last->offset + size : 0;
  return NULL;
}

static fb_problem read_section(fb_merged_file *merged, const fb_section *section) {
  fb_buffer *bytes = &merged->packed;
  fb_problem problem = fb_read_buffer(merged->head.from, section->offset, section->size, bytes);
  if (!problem && fb_hash(bytes->bytes, bytes->size) != section->checksum)
    return "a section fails its checksum";
  return problem;
}

/* Checks the index that read_section has just read. */
static fb_problem check_index(fb_merged_file *merged) {
  const fb_index_entry *entries = (const fb_index_entry *)merged->packed.bytes;
  fb_buffer *checksums = &merged->raw;
  checksums->size = 0;
  uint64_t offset = 0;
  for (uint32_t i = 0; i < merged->head.chunk_count; i++) {
    if (entries[i].offset != offset)
      return "the chunks do not fill their section";
    offset += size_of_parts(&entries[i], FB_PARTS);
    fb_put_fixed(checksums, entries[i].checksums[FB_PART_LAYOUTS]);
  }
  if (checksums->failed)
    return fb_no_memory;
  if (offset != merged->head.sections[FB_SECTION_CHUNKS].size)
    return "the chunks do not fill their section";
  if (fb_hash(checksums->bytes, checksums->size) != merged->head.header.prefix.build)
    return "the index does not belong to the file header";
  return NULL;
}

fb_problem fb_merged_verify(fb_merged_file *merged) {
  fb_problem problem = NULL;
  for (uint32_t i = 0; i < merged->head.header.section_count && !problem; i++) {
    if (i != FB_SECTION_CHUNKS || !merged->reads_all)
      problem = read_section(merged, &all_sections(merged)[i]);
    if (!problem && i == FB_SECTION_INDEX)
      problem = check_index(merged);
  }
  return problem;
}

fb_problem fb_merged_summary(fb_merged_file *merged, bool keep, fb_summary *summary) {
  fb_problem problem = read_section(merged, &merged->head.sections[FB_SECTION_SUMMARY]);
  if (problem)
    return problem;
  fb_cursor cursor = {.next = merged->packed.bytes,
                      .end = merged->packed.bytes + merged->packed.size,
                      .arena = keep ? &merged->store->arena : &merged->scratch};
  *summary = fb_get_summary(&cursor);
  return fb_cursor_finish(&cursor);
}

/* If the section cannot be read, the returned cursor holds that problem. */
static fb_cursor open_pack(fb_merged_file *merged, uint32_t section) {
  fb_problem problem = read_section(merged, &merged->head.sections[section]);
  if (!problem)
    problem = fb_unpack(merged->packed.bytes, merged->packed.size, &merged->raw);
  if (problem)
    return (fb_cursor){.problem = problem};
  return fb_start_decoding(&merged->raw, &merged->scratch, &merged->store->pool);
}

fb_problem fb_merged_add_sources(fb_merged_file *merged) {
  fb_cursor cursor = open_pack(merged, FB_SECTION_SOURCES);
  fb_problem problem = fb_cursor_finish(&cursor);
  for (uint32_t i = 0; !problem && i < cursor.string_count; i++)
    if (!fb_store_source(merged->store, cursor.strings[i]))
      problem = fb_no_memory;
  return problem;
}

fb_cursor fb_merged_first_runs(fb_merged_file *merged) {
  if (merged->head.sections[FB_SECTION_FIRST_RUNS].kind != FB_SECTION_FIRST_RUNS + 1)
    return (fb_cursor){0};
  return open_pack(merged, FB_SECTION_FIRST_RUNS);
}

static fb_problem read_entry(fb_merged_file *merged, uint32_t number, fb_index_entry *entry) {
  bool is_at_hand = number - merged->first_entry < merged->entries.size / sizeof *entry;
  fb_problem problem = is_at_hand ? NULL : read_entries(merged, number, 1);
  if (!problem)
    *entry = ((const fb_index_entry *)merged->entries.bytes)[number - merged->first_entry];
  return problem;
}

/* Makes `window` hold this range of the chunks, which may take those up to `ahead` with it. */
static fb_problem read_window(fb_merged_file *merged, uint64_t offset, uint64_t size) {
  if (merged->window.size && offset >= merged->window_offset &&
      fb_fits(offset - merged->window_offset, size, merged->window.size))
    return NULL;
  if (merged->ahead > offset + size)
    size = merged->ahead - offset;
  merged->window_offset = offset;
  fb_problem problem =
      fb_read_buffer(merged->head.from, merged->head.sections[FB_SECTION_CHUNKS].offset + offset,
                     size, &merged->window);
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
  uint64_t size = size_of_parts(entry, part_count);
  const fb_section *chunks = &merged->head.sections[FB_SECTION_CHUNKS];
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
  const uint8_t *bytes = chunk_bytes(merged, entry) + size_of_parts(entry, part);
  fb_start_part(&merged->decoder.part,
                fb_form_of_part(part, merged->head.header.prefix.version, merged->head.is_lean),
                bytes, entry->sizes[part], &merged->scratch, &merged->store->pool);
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
    if (fb_chunk_of(pus[i].identity.name, merged->head.chunk_count) != entry->number)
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
  merged->decoder.is_plain = merged->head.header.prefix.version < FB_MERGED_VERSION;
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

void fb_merged_start_afresh(fb_merged_file *merged) {
  fb_buffer_free(&merged->packed);
  fb_buffer_free(&merged->raw);
  fb_buffer_free(&merged->entries);
  fb_buffer_free(&merged->window);
  fb_chunk_reader_free(&merged->decoder);
  fb_arena_free(&merged->scratch);
}

void fb_merged_free(fb_merged_file *merged) {
  fb_merged_start_afresh(merged);
  fb_buffer_free(&merged->head_bytes);
}
