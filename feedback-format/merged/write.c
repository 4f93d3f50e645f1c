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

typedef struct {
  fb_buffer head;
  fb_buffer sections[FB_ALL_SECTIONS];
  fb_buffer layout_checksums;
} output;

static uint32_t count_chunks(const fb_contents *contents) {
  uint64_t weight = 0;
  for (size_t i = 0; i < contents->function_count; i++) {
    const fb_function *function = contents->functions[i];
    /* The heap differs from run to run. Without it, all runs of a build have the same chunks. */
    if (function->identity.flags & FB_FUNCTION_HEAP)
      continue;
    weight += WEIGHT_OF_HEADER;
    for (const fb_sheet *sheet = function->sheets; sheet; sheet = sheet->next)
      weight += sheet->layout->table.record_count;
  }
  uint64_t count = weight / (contents->is_lean ? RECORDS_PER_LEAN_CHUNK : RECORDS_PER_CHUNK);
  return (uint32_t)(count < contents->function_count ? count + 1 : contents->function_count + 1);
}

typedef struct {
  const fb_function **functions;
  size_t count;
  bool is_lean;
  fb_buffer packs[FB_PARTS];
} chunk;

static void pack_chunk(void *chunks, size_t number, unsigned thread) {
  (void)thread;
  chunk *own = (chunk *)chunks + number;
  for (size_t i = 0; i < FB_PARTS; i++)
    if (!own->packs[i].size)
      fb_encode_part(own->functions, own->count, i, own->is_lean, &own->packs[i]);
}

/* Moves a chunk's packs to the output. */
static void put_chunk(output *out, uint32_t number, fb_buffer packs[FB_PARTS]) {
  fb_buffer *chunks = &out->sections[FB_SECTION_CHUNKS];
  fb_index_entry entry = {.offset = chunks->size, .number = number};
  for (size_t i = 0; i < FB_PARTS; i++) {
    entry.sizes[i] = (uint32_t)packs[i].size;
    entry.checksums[i] = fb_hash(packs[i].bytes, packs[i].size);
    fb_put_buffer(chunks, &packs[i]);
    fb_buffer_free(&packs[i]);
  }
  entry.checksum = fb_index_entry_checksum(&entry);
  fb_put_bytes(&out->sections[FB_SECTION_INDEX], &entry, sizeof entry);
  fb_put_fixed(&out->layout_checksums, entry.checksums[FB_PART_LAYOUTS]);
}

/* Puts the functions in the order of their chunks, and keeps that of each chunk's own. */
static void deal_functions(const fb_contents *contents, chunk *chunks, uint32_t chunk_count,
                           const fb_function **functions) {
  for (size_t i = 0; i < contents->function_count; i++)
    chunks[fb_chunk_of(contents->functions[i]->identity.name, chunk_count)].count++;
  for (uint32_t i = 0; i < chunk_count; i++) {
    size_t count = chunks[i].count;
    chunks[i] = (chunk){.functions = functions, .is_lean = contents->is_lean};
    functions += count;
  }
  for (size_t i = 0; i < contents->function_count; i++) {
    chunk *own = &chunks[fb_chunk_of(contents->functions[i]->identity.name, chunk_count)];
    own->functions[own->count++] = contents->functions[i];
  }
}

static void put_first_runs(fb_buffer *section, const fb_function *const *functions, size_t count) {
  uint64_t any = 0;
  for (size_t i = 0; i < count; i++)
    any |= functions[i]->first_run;
  if (!any)
    return;
  fb_encoder encoder = {0};
  for (size_t i = 0; i < count; i++)
    fb_put_number(&encoder.body, functions[i]->first_run);
  fb_pack_encoder(section, &encoder, FB_PACK_SMALL);
}

static void put_chunks(output *out, const fb_contents *contents) {
  size_t count = contents->function_count;
  const fb_function **functions = (const fb_function **)calloc(count + 1, sizeof(void *));
  uint32_t chunk_count = count_chunks(contents);
  chunk *chunks = functions ? calloc(chunk_count, sizeof *chunks) : NULL;
  if (!chunks) {
    out->head.failed = true;
    free((void *)functions);
    return;
  }
  deal_functions(contents, chunks, chunk_count, functions);
  for (uint32_t i = 0; contents->layouts.chunk_count == chunk_count && i < chunk_count; i++)
    fb_put_buffer(&chunks[i].packs[FB_PART_LAYOUTS], &contents->layouts.packs[i]);
  fb_run_tasks(pack_chunk, chunks, chunk_count, contents->threads);
  for (uint32_t number = 0; number < chunk_count; number++)
    put_chunk(out, number, chunks[number].packs);
  free(chunks);
  put_first_runs(&out->sections[FB_SECTION_FIRST_RUNS], functions, count);
  free((void *)functions);
}

/* The list of sources is stored as a string table with nothing after it. */
static void put_sources(fb_buffer *section, const fb_contents *contents) {
  fb_buffer raw = {0};
  fb_put_number(&raw, contents->source_count);
  for (size_t i = 0; i < contents->source_count; i++)
    fb_put_bytes(&raw, contents->sources[i], strlen(contents->sources[i]) + 1);
  fb_pack(section, &raw, FB_PACK_SMALL);
  fb_buffer_free(&raw);
}

static void put_key_lists(output *out, const fb_contents *contents) {
  fb_buffer keys = {0};
  uint32_t chunk_count = count_chunks(contents);
  for (size_t i = 0; i < contents->function_count; i++) {
    const fb_identity *identity = &contents->functions[i]->identity;
    if (fb_is_found_by_checksum(contents->functions[i]))
      fb_put_fixed(&keys,
                   fb_checksum_key(identity->checksum) | fb_chunk_of(identity->name, chunk_count));
  }
  fb_put_key_list(&out->sections[FB_SECTION_CHECKSUMS], &keys);
  for (size_t i = 0; i < contents->source_count; i++)
    fb_put_fixed(&keys, fb_base_name_key(contents->sources[i]));
  fb_put_key_list(&out->sections[FB_SECTION_BASE_NAMES], &keys);
}

static void put_head(output *out, const fb_contents *contents) {
  fb_section sections[FB_ALL_SECTIONS];
  uint32_t count = out->sections[FB_SECTION_FIRST_RUNS].size ? FB_ALL_SECTIONS : FB_KEYED_SECTIONS;
  uint64_t offset = sizeof(fb_merged_header) + count * sizeof *sections + sizeof(uint64_t);
  for (uint32_t i = 0; i < FB_ALL_SECTIONS; i++) {
    const fb_buffer *section = &out->sections[i];
    sections[i] = (fb_section){i + 1, i < FB_SECTIONS ? FB_SECTION_REQUIRED : 0, offset,
                               section->size, fb_hash(section->bytes, section->size)};
    offset += section->size;
    out->head.failed |= section->failed;
  }
  if (contents->is_lean)
    sections[FB_SECTION_CHUNKS].flags |= FB_SECTION_LEAN;
  uint64_t build = fb_hash(out->layout_checksums.bytes, out->layout_checksums.size);
  out->head.failed |= out->layout_checksums.failed;
  fb_merged_header header = {{INSTR_FILE_IDENT, FB_MERGED_VERSION, INSTR_FORM_MERGED, build},
                             offset,
                             contents->phases ^ 1,
                             count};
  fb_put_bytes(&out->head, &header, sizeof header);
  fb_put_bytes(&out->head, sections, count * sizeof *sections);
  fb_put_fixed(&out->head, fb_hash(out->head.bytes, out->head.size));
}

void fb_encode_merged(const fb_contents *contents, fb_buffer *file) {
  output out = {0};
  fb_put_summary(&out.sections[FB_SECTION_SUMMARY], contents->summary);
  put_sources(&out.sections[FB_SECTION_SOURCES], contents);
  put_chunks(&out, contents);
  if (!contents->is_lean)
    put_key_lists(&out, contents);
  put_head(&out, contents);

  *file = out.head;
  for (size_t i = 0; i < FB_ALL_SECTIONS; i++) {
    fb_put_buffer(file, &out.sections[i]);
    fb_buffer_free(&out.sections[i]);
  }
  fb_buffer_free(&out.layout_checksums);
}
