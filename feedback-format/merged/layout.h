/* Defines the fixed-size parts of a merged file. docs/format.md specifies the whole file.
 *
 * A PU (Open64's "program unit") is a function. PUs are stored in compressed groups called chunks.
 * The hash of a PU's name picks its chunk, so finding it takes one index entry and one chunk,
 * whatever the size of the file. */
#ifndef FB_MERGED_LAYOUT_H
#define FB_MERGED_LAYOUT_H

#include "merged/streams.h"
#include "support/checksum.h"
#include "support/file.h"

#include <string.h>

enum { FB_MOST_SECTIONS = 256 };

/* This header is followed by section_count fb_section, a checksum of everything so far, and then
 * the sections, without gaps. */
typedef struct {
  fb_file_prefix prefix; /* `build` is the hash of the chunks' layout checksums. */
  uint64_t file_size;
  /* A bit for each phase. Bit 0 is inverted, so 0 means the source phase alone. */
  uint32_t phases;
  uint32_t section_count;
} fb_merged_header;

/* A section's kind is one of these, plus 1. */
enum { FB_SECTION_SUMMARY, FB_SECTION_SOURCES, FB_SECTION_INDEX, FB_SECTION_CHUNKS, FB_SECTIONS };

/* These sections are key lists, which only make look-ups faster. A file may lack them. */
enum { FB_SECTION_CHECKSUMS = FB_SECTIONS, FB_SECTION_BASE_NAMES, FB_KEYED_SECTIONS };

/* This section is left out if no function has a first-run stamp. */
enum { FB_SECTION_FIRST_RUNS = FB_KEYED_SECTIONS, FB_ALL_SECTIONS };

enum {
  FB_SECTION_REQUIRED = 1, /* A reader that does not know the kind must refuse the file. */
  FB_SECTION_LEAN = 2      /* On the chunks: this is a lean file, and its key lists are empty. */
};

typedef struct {
  uint32_t kind;
  uint32_t flags;
  uint64_t offset;
  uint64_t size;
  uint64_t checksum;
} fb_section;

/* A chunk consists of three parts (see support/streams.h). Layouts are the same in every run of a
 * build, so merging decodes them once. The counts of inlined copies come last, so that a reader can
 * leave them unread. */
enum { FB_PART_LAYOUTS, FB_PART_COUNTS, FB_PART_COPIES, FB_PARTS };

static inline fb_part_form fb_form_of_part(size_t part, uint32_t version, bool is_lean) {
  if (is_lean)
    return (fb_part_form){FB_STREAMS, FB_PACK_SMALLEST};
  bool is_packed = part == FB_PART_LAYOUTS || version < FB_MERGED_VERSION;
  return (fb_part_form){1, is_packed ? FB_PACK_SMALL : FB_PACK_NONE};
}

typedef struct {
  uint64_t offset; /* The offset from the start of the chunks section. */
  uint32_t number;
  uint32_t sizes[FB_PARTS];
  uint64_t checksums[FB_PARTS];
  uint64_t checksum; /* It covers the fields above. */
} fb_index_entry;

_Static_assert(sizeof(fb_merged_header) == 48 && sizeof(fb_section) == 32 &&
                   sizeof(fb_index_entry) == 56,
               "these are written as they are");

static inline uint64_t fb_index_entry_checksum(const fb_index_entry *entry) {
  return fb_hash(entry, offsetof(fb_index_entry, checksum));
}

/* Files that have the same value here put each function in the same chunk, and in the same form. */
static inline uint64_t fb_chunking_of(const fb_section *sections) {
  return 2 * sections[FB_SECTION_INDEX].size +
         !!(sections[FB_SECTION_CHUNKS].flags & FB_SECTION_LEAN);
}

static inline uint32_t fb_chunk_of(const char *name, uint32_t chunk_count) {
  return (uint32_t)(fb_hash(name, strlen(name)) % chunk_count);
}

/* The key's low half is left free. It holds the number of a chunk that has a function with this
 * checksum. */
static inline uint64_t fb_checksum_key(uint64_t checksum) {
  return fb_hash(&checksum, sizeof checksum) << 32;
}

static inline uint64_t fb_base_name_key(const char *path) {
  const char *slash = strrchr(path, '/');
  const char *name = slash ? slash + 1 : path;
  return fb_hash(name, strlen(name));
}

#endif
