#include "forge.h"

#include "invariants.h"
#include "support/compress.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

fb_buffer encode_module(const fb_module *module) {
  fb_buffer table = {0};
  uint64_t hash = 0;
  REQUIRE(fb_module_encode(module, &table.bytes, &table.size, &hash) == FB_OK);
  REQUIRE(hash == fb_hash(table.bytes, table.size));
  table.capacity = table.size;
  return table;
}

static void end_tally(fb_buffer *tally) {
  while (tally->size % sizeof(uint64_t))
    fb_put_number(tally, 0);
  REQUIRE(!tally->failed);
  ((struct instr_tally_header *)tally->bytes)->end = tally->size;
}

fb_buffer forge_tally(const fb_buffer *tables, uint32_t module_count) {
  const uint64_t words = sizeof(forged_shard) / sizeof(uint64_t);
  struct instr_tally_header header = {.ident = INSTR_FILE_IDENT,
                                      .version = INSTR_FILE_VERSION,
                                      .form = INSTR_FORM_TALLY,
                                      .shard_words = words * module_count,
                                      .module_count = module_count};
  fb_buffer tally = {0};
  fb_put_bytes(&tally, &header, sizeof header);
  uint64_t offset = sizeof header + module_count * sizeof(struct instr_tally_module);
  for (uint32_t i = 0; i < module_count; offset += tables[i++].size) {
    struct instr_tally_module module = {0,
                                        offset,
                                        i * words,
                                        (uint32_t)tables[i].size,
                                        FORGED_COUNTERS,
                                        FORGED_TABLES,
                                        FORGED_TABLES};
    fb_put_bytes(&tally, &module, sizeof module);
  }
  for (uint32_t i = 0; i < module_count; i++)
    fb_put_buffer(&tally, &tables[i]);
  end_tally(&tally);
  ((struct instr_tally_header *)tally.bytes)->first_extent = tally.size;
  reseal_tally(&tally);
  return tally;
}

void append_extent(fb_buffer *tally, enum instr_extent_kind kind, const void *bytes, size_t size) {
  struct instr_extent extent = {.kind = kind, .size = (sizeof extent + size + 7) / 8 * 8};
  extent.used = kind == INSTR_EXTENT_NAMES ? size : 0;
  fb_put_bytes(tally, &extent, sizeof extent);
  fb_put_bytes(tally, bytes, size);
  end_tally(tally);
}

fb_buffer tally_of(const fb_module *module, const forged_shard *shards, size_t shard_count) {
  fb_buffer table = encode_module(module);
  fb_buffer tally = forge_tally(&table, 1);
  for (size_t i = 0; i < shard_count; i++)
    append_extent(&tally, INSTR_EXTENT_BLOCK, &shards[i], sizeof *shards);
  fb_buffer_free(&table);
  return tally;
}

void reseal_tally(fb_buffer *file) {
  struct instr_tally_header *header = (struct instr_tally_header *)file->bytes;
  if (file->size < sizeof *header)
    return;
  struct instr_tally_module *modules = (struct instr_tally_module *)(header + 1);
  uint64_t size = (uint64_t)header->module_count * sizeof *modules;
  if (!fb_fits(sizeof *header, size, file->size))
    return;
  for (uint32_t i = 0; i < header->module_count; i++)
    if (fb_fits(modules[i].table_offset, modules[i].table_size, file->size))
      modules[i].table_hash = fb_hash(file->bytes + modules[i].table_offset, modules[i].table_size);
  header->build = instr_name_id((const char *)modules, size);
}

static fb_buffer forge(const fb_buffer pieces[PIECES], const fb_section *extra, bool is_lean) {
  uint32_t count = FB_SECTIONS + (extra != NULL);
  fb_buffer bodies[FB_SECTIONS + 1] = {0};
  fb_put_buffer(&bodies[FB_SECTION_SUMMARY], &pieces[PIECE_SUMMARY]);
  fb_pack(&bodies[FB_SECTION_SOURCES], &pieces[PIECE_SOURCES], FB_PACK_FAST);
  fb_index_entry entry = {0};
  for (size_t i = 0; i < FB_PARTS; i++) {
    size_t start = bodies[FB_SECTION_CHUNKS].size;
    if (i == FB_PART_LAYOUTS && !is_lean)
      fb_pack(&bodies[FB_SECTION_CHUNKS], &pieces[PIECE_LAYOUTS], FB_PACK_FAST);
    else
      fb_put_buffer(&bodies[FB_SECTION_CHUNKS], &pieces[PIECE_LAYOUTS + i]);
    entry.sizes[i] = (uint32_t)(bodies[FB_SECTION_CHUNKS].size - start);
  }
  fb_put_bytes(&bodies[FB_SECTION_INDEX], &entry, sizeof entry);
  fb_put_fixed(&bodies[FB_SECTIONS], UINT64_MAX);

  fb_section sections[FB_SECTIONS + 1];
  uint64_t offset = sizeof(fb_merged_header) + count * sizeof *sections + sizeof(uint64_t);
  for (uint32_t i = 0; i < count; offset += bodies[i++].size) {
    sections[i] =
        i < FB_SECTIONS ? (fb_section){.kind = i + 1, .flags = FB_SECTION_REQUIRED} : *extra;
    sections[i].offset = offset;
    sections[i].size = bodies[i].size;
  }
  if (is_lean)
    sections[FB_SECTION_CHUNKS].flags |= FB_SECTION_LEAN;
  fb_merged_header header = {
      {INSTR_FILE_IDENT, FB_MERGED_VERSION, INSTR_FORM_MERGED, 0}, offset, FB_PHASE_SOURCE, count};
  fb_buffer file = {0};
  fb_put_bytes(&file, &header, sizeof header);
  fb_put_bytes(&file, sections, count * sizeof *sections);
  fb_put_fixed(&file, 0);
  for (uint32_t i = 0; i <= FB_SECTIONS; i++) {
    if (i < count)
      fb_put_buffer(&file, &bodies[i]);
    fb_buffer_free(&bodies[i]);
  }
  reseal_merged(&file);
  return file;
}

fb_buffer forge_merged(const fb_buffer pieces[PIECES], const fb_section *extra) {
  return forge(pieces, extra, false);
}

fb_buffer forge_lean(const fb_buffer pieces[PIECES]) {
  return forge(pieces, NULL, true);
}

void split_merged(const fb_buffer *file, fb_buffer pieces[PIECES]) {
  const fb_section *sections = (const fb_section *)(file->bytes + sizeof(fb_merged_header));
  const fb_section *summary = &sections[FB_SECTION_SUMMARY];
  const fb_section *sources = &sections[FB_SECTION_SOURCES];
  memset(pieces, 0, PIECES * sizeof *pieces);
  fb_put_bytes(&pieces[PIECE_SUMMARY], file->bytes + summary->offset, summary->size);
  REQUIRE(!fb_unpack(file->bytes + sources->offset, sources->size, &pieces[PIECE_SOURCES]));
  fb_index_entry entry;
  memcpy(&entry, file->bytes + sections[FB_SECTION_INDEX].offset, sizeof entry);
  const uint8_t *part = file->bytes + sections[FB_SECTION_CHUNKS].offset;
  for (size_t i = 0; i < FB_PARTS; part += entry.sizes[i++]) {
    if (i == FB_PART_LAYOUTS && !(sections[FB_SECTION_CHUNKS].flags & FB_SECTION_LEAN))
      REQUIRE(!fb_unpack(part, entry.sizes[i], &pieces[PIECE_LAYOUTS]));
    else
      fb_put_bytes(&pieces[PIECE_LAYOUTS + i], part, entry.sizes[i]);
  }
}

void free_pieces(fb_buffer pieces[PIECES]) {
  for (size_t i = 0; i < PIECES; i++)
    fb_buffer_free(&pieces[i]);
}

static uint64_t hash_range(const fb_buffer *file, uint64_t offset, uint64_t size) {
  return fb_fits(offset, size, file->size) ? fb_hash(file->bytes + offset, size) : 0;
}

/* Recomputes the checksums in the index, and returns the value for the header's `build`. */
static uint64_t reseal_index(fb_buffer *file, fb_section index, uint64_t chunks) {
  fb_buffer checksums = {0};
  size_t count =
      fb_fits(index.offset, index.size, file->size) ? index.size / sizeof(fb_index_entry) : 0;
  for (size_t i = 0; i < count; i++) {
    fb_index_entry entry;
    uint8_t *place = file->bytes + index.offset + i * sizeof entry;
    memcpy(&entry, place, sizeof entry);
    uint64_t offset = chunks + entry.offset;
    for (size_t part = 0; part < FB_PARTS; offset += entry.sizes[part++])
      entry.checksums[part] = hash_range(file, offset, entry.sizes[part]);
    entry.checksum = fb_index_entry_checksum(&entry);
    memcpy(place, &entry, sizeof entry);
    fb_put_fixed(&checksums, entry.checksums[FB_PART_LAYOUTS]);
  }
  uint64_t build = fb_hash(checksums.bytes, checksums.size);
  fb_buffer_free(&checksums);
  return build;
}

void reseal_merged(fb_buffer *file) {
  fb_merged_header *header = (fb_merged_header *)file->bytes;
  if (file->size < sizeof *header || header->section_count < FB_SECTIONS)
    return;
  uint32_t count = header->section_count;
  uint64_t size = sizeof *header + (uint64_t)count * sizeof(fb_section);
  if (!fb_fits(size, sizeof(uint64_t), file->size))
    return;
  fb_section *sections = (fb_section *)(header + 1);
  header->prefix.build =
      reseal_index(file, sections[FB_SECTION_INDEX], sections[FB_SECTION_CHUNKS].offset);
  for (uint32_t i = 0; i < count; i++)
    sections[i].checksum = hash_range(file, sections[i].offset, sections[i].size);
  uint64_t checksum = fb_hash(file->bytes, size);
  memcpy(file->bytes + size, &checksum, sizeof checksum);
}

void write_file(const char *path, const fb_buffer *bytes) {
  /* Emptying a file before rewriting it would make ext4 flush it, which is slow. */
  int file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
  REQUIRE(file >= 0 && !bytes->failed);
  REQUIRE(!bytes->size || write(file, bytes->bytes, bytes->size) == (ssize_t)bytes->size);
  REQUIRE(ftruncate(file, (off_t)bytes->size) == 0 && close(file) == 0);
}

fb_buffer read_file(const char *path) {
  int file = -1;
  uint64_t size = 0;
  fb_buffer bytes = {0};
  REQUIRE(!fb_file_open(path, &file) && !fb_file_size(file, &size));
  REQUIRE(!fb_file_read_buffer(file, 0, size, &bytes));
  close(file);
  return bytes;
}

fb_buffer declared_tally(forged_shard shard, const void *labels, size_t size) {
  fb_buffer file = forge_tally(&(fb_buffer){0}, 1);
  append_extent(&file, INSTR_EXTENT_BLOCK, &shard, sizeof shard);
  append_extent(&file, INSTR_EXTENT_NAMES, labels, size);
  return file;
}

fb_buffer export_open64(fb_profile *profile, int phase, open64_losses *losses) {
  Fb_File_Info records = {0};
  fb_buffer file = {0};
  uint64_t rounded = 0;
  REQUIRE(fb_open64_convert(profile, phase, &records, losses, NULL) == FB_OK);
  REQUIRE(!fb_open64_encode(&records, &file, &rounded));
  fb_arena_free(&records.arena);
  return file;
}
