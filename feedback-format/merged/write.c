#include "merged/write.h"

#include "abi/counters_abi.h"
#include "merged/chunk_encode.h"
#include "merged/key_list.h"
#include "model/summary.h"
#include "support/compress.h"
#include "support/parallel.h"

#include <stdlib.h>

/* Larger chunks compress better and merge faster, but make each look-up decode more. A function's
 * header and names take about as long to decode as WEIGHT_OF_HEADER records do. */
enum { RECORDS_PER_CHUNK = 1024, RECORDS_PER_LEAN_CHUNK = 128 * 1024, WEIGHT_OF_HEADER = 16 };

/* The heap differs from run to run. Without it, all runs of a build have the same chunks. */
static uint64_t weight_of(const fb_function *function) {
  uint64_t weight = WEIGHT_OF_HEADER;
  for (const fb_sheet *sheet = function->sheets; sheet; sheet = sheet->next)
    weight += sheet->layout->table.record_count;
  return function->identity.flags & FB_FUNCTION_HEAP ? 0 : weight;
}

static uint32_t count_chunks(uint64_t weight, uint64_t function_count, bool is_lean) {
  uint64_t count = weight / (is_lean ? RECORDS_PER_LEAN_CHUNK : RECORDS_PER_CHUNK);
  return (uint32_t)(count < function_count ? count : function_count) + 1;
}

bool fb_has_usual_chunks(const fb_packed_chunk *chunks, uint32_t count) {
  uint64_t weight = 0;
  uint64_t function_count = 0;
  for (uint32_t i = 0; i < count; i++) {
    weight += chunks[i].weight;
    function_count += chunks[i].stamps.size / sizeof(uint64_t);
  }
  return count == count_chunks(weight, function_count, false);
}

void fb_pack_chunk(const fb_function *const *functions, size_t count, bool is_lean,
                   fb_packed_chunk *chunk) {
  for (size_t i = 0; i < FB_PARTS; i++)
    if (!chunk->parts[i].size)
      fb_encode_part(functions, count, i, is_lean, &chunk->parts[i]);
  for (size_t i = 0; i < count; i++) {
    chunk->weight += weight_of(functions[i]);
    fb_put_fixed(&chunk->stamps, functions[i]->first_run);
    if (fb_is_found_by_checksum(functions[i]))
      fb_put_fixed(&chunk->keys, fb_checksum_key(functions[i]->identity.checksum));
  }
}

void fb_packed_chunk_free(fb_packed_chunk *chunk) {
  for (size_t i = 0; i < FB_PARTS; i++)
    fb_buffer_free(&chunk->parts[i]);
  fb_buffer_free(&chunk->stamps);
  fb_buffer_free(&chunk->keys);
}

/* ---- Joining chunks ---- */

/* The chunks' own section is not gathered here, but goes straight to the file. */
typedef struct {
  fb_buffer sections[FB_ALL_SECTIONS];
  uint64_t chunks_size;
  fb_buffer layout_checksums;
} output;

static void put_index(output *out, const fb_packed_chunk *chunks, uint32_t count) {
  for (uint32_t number = 0; number < count; number++) {
    fb_index_entry entry = {.offset = out->chunks_size, .number = number};
    for (size_t i = 0; i < FB_PARTS; i++) {
      const fb_buffer *part = &chunks[number].parts[i];
      entry.sizes[i] = (uint32_t)part->size;
      entry.checksums[i] = fb_hash(part->bytes, part->size);
      out->chunks_size += part->size;
    }
    entry.checksum = fb_index_entry_checksum(&entry);
    fb_put_bytes(&out->sections[FB_SECTION_INDEX], &entry, sizeof entry);
    fb_put_fixed(&out->layout_checksums, entry.checksums[FB_PART_LAYOUTS]);
  }
}

static void put_first_runs(fb_buffer *section, const fb_packed_chunk *chunks, uint32_t count) {
  fb_encoder encoder = {0};
  uint64_t any = 0;
  for (const fb_packed_chunk *chunk = chunks; chunk < chunks + count; chunk++) {
    const uint64_t *stamps = (const uint64_t *)chunk->stamps.bytes;
    encoder.body.failed |= chunk->stamps.failed || chunk->keys.failed;
    for (size_t i = 0; i < chunk->stamps.size / sizeof *stamps; i++) {
      fb_put_number(&encoder.body, stamps[i]);
      any |= stamps[i];
    }
  }
  fb_pack_encoder(section, &encoder, FB_PACK_SMALL);
  if (!any)
    section->size = 0;
}

/* The list of sources is stored as a string table with nothing after it. */
static void put_sources(fb_buffer *section, const fb_contents *contents) {
  fb_buffer raw = {0};
  fb_put_number(&raw, contents->sources.count);
  for (size_t i = 0; i < contents->sources.count; i++)
    fb_put_bytes(&raw, contents->sources.paths[i], strlen(contents->sources.paths[i]) + 1);
  fb_pack(section, &raw, FB_PACK_SMALL);
  fb_buffer_free(&raw);
}

static void put_key_lists(output *out, const fb_contents *contents, const fb_packed_chunk *chunks,
                          uint32_t count) {
  fb_buffer keys = {0};
  for (uint32_t number = 0; number < count; number++)
    for (size_t i = 0; i < chunks[number].keys.size / sizeof(uint64_t); i++)
      fb_put_fixed(&keys, ((const uint64_t *)chunks[number].keys.bytes)[i] | number);
  fb_put_key_list(&out->sections[FB_SECTION_CHECKSUMS], &keys);
  for (size_t i = 0; i < contents->sources.count; i++)
    fb_put_fixed(&keys, fb_base_name_key(contents->sources.paths[i]));
  fb_put_key_list(&out->sections[FB_SECTION_BASE_NAMES], &keys);
}

static uint32_t count_sections(const output *out) {
  return out->sections[FB_SECTION_FIRST_RUNS].size ? FB_ALL_SECTIONS : FB_KEYED_SECTIONS;
}

static size_t size_of_head(const output *out) {
  return sizeof(fb_merged_header) + count_sections(out) * sizeof(fb_section) + sizeof(uint64_t);
}

/* Fills in the start of a file that has all its sections. */
static void put_head(const output *out, const fb_contents *contents, fb_buffer *file) {
  fb_merged_header *header = (fb_merged_header *)file->bytes;
  uint64_t build = fb_hash(out->layout_checksums.bytes, out->layout_checksums.size);
  *header = (fb_merged_header){{INSTR_FILE_IDENT, FB_MERGED_VERSION, INSTR_FORM_MERGED, build},
                               file->size,
                               contents->phases ^ 1,
                               count_sections(out)};
  fb_section *sections = (fb_section *)(header + 1);
  uint64_t offset = size_of_head(out);
  for (uint32_t i = 0; i < header->section_count; offset += sections[i++].size) {
    uint64_t size = i == FB_SECTION_CHUNKS ? out->chunks_size : out->sections[i].size;
    sections[i] = (fb_section){i + 1, i < FB_SECTIONS ? FB_SECTION_REQUIRED : 0, offset, size,
                               fb_hash(file->bytes + offset, size)};
  }
  if (contents->is_lean)
    sections[FB_SECTION_CHUNKS].flags |= FB_SECTION_LEAN;
  *(uint64_t *)(sections + header->section_count) =
      fb_hash(file->bytes, size_of_head(out) - sizeof(uint64_t));
}

void fb_join_chunks(const fb_contents *contents, const fb_packed_chunk *chunks, uint32_t count,
                    fb_buffer *file) {
  output out = {0};
  fb_put_summary(&out.sections[FB_SECTION_SUMMARY], contents->summary);
  put_sources(&out.sections[FB_SECTION_SOURCES], contents);
  put_index(&out, chunks, count);
  put_first_runs(&out.sections[FB_SECTION_FIRST_RUNS], chunks, count);
  if (!contents->is_lean)
    put_key_lists(&out, contents, chunks, count);

  fb_buffer_extend(file, size_of_head(&out));
  for (size_t i = 0; i < FB_ALL_SECTIONS; i++) {
    fb_put_buffer(file, &out.sections[i]);
    for (size_t part = 0; i == FB_SECTION_CHUNKS && part < (size_t)count * FB_PARTS; part++)
      fb_put_buffer(file, &chunks[part / FB_PARTS].parts[part % FB_PARTS]);
  }
  file->failed |= out.layout_checksums.failed;
  if (!file->failed)
    put_head(&out, contents, file);
  for (size_t i = 0; i < FB_ALL_SECTIONS; i++)
    fb_buffer_free(&out.sections[i]);
  fb_buffer_free(&out.layout_checksums);
}

/* ---- Dealing functions to chunks ---- */

typedef struct {
  const fb_function **functions; /* In the order of their chunks. */
  size_t *ends;                  /* Of each chunk's functions. */
  fb_packed_chunk *chunks;
  uint32_t chunk_count;
  bool is_lean;
} deal;

/* Keeps the order of each chunk's own functions. */
static void deal_functions(deal *hands, fb_function_list all) {
  for (size_t i = 0; i < all.count; i++)
    hands->ends[fb_chunk_of(all.functions[i]->identity.name, hands->chunk_count) + 1]++;
  for (uint32_t i = 0; i < hands->chunk_count; i++)
    hands->ends[i + 1] += hands->ends[i];
  for (size_t i = 0; i < all.count; i++) {
    size_t *end = &hands->ends[fb_chunk_of(all.functions[i]->identity.name, hands->chunk_count)];
    hands->functions[(*end)++] = all.functions[i];
  }
}

static void pack_hand(void *context, size_t number, unsigned thread) {
  (void)thread;
  deal *hands = context;
  size_t first = number ? hands->ends[number - 1] : 0;
  fb_pack_chunk(hands->functions + first, hands->ends[number] - first, hands->is_lean,
                &hands->chunks[number]);
}

void fb_encode_merged(const fb_contents *contents, fb_function_list functions, unsigned threads,
                      fb_buffer *file) {
  uint64_t weight = 0;
  for (size_t i = 0; i < functions.count; i++)
    weight += weight_of(functions.functions[i]);
  uint32_t count = count_chunks(weight, functions.count, contents->is_lean);
  deal hands = {(const fb_function **)calloc(functions.count + 1, sizeof(void *)),
                calloc((size_t)count + 1, sizeof *hands.ends), calloc(count, sizeof *hands.chunks),
                count, contents->is_lean};
  file->failed = !hands.functions || !hands.ends || !hands.chunks;
  if (!file->failed) {
    deal_functions(&hands, functions);
    fb_run_tasks(pack_hand, &hands, count, threads);
    fb_join_chunks(contents, hands.chunks, count, file);
    for (uint32_t i = 0; i < count; i++)
      fb_packed_chunk_free(&hands.chunks[i]);
  }
  free((void *)hands.functions);
  free(hands.ends);
  free(hands.chunks);
}
