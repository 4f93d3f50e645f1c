/* Makes feedback files by hand, so that tests can put anything behind valid checksums.
 * The caller frees each buffer that is returned. */
#ifndef TEST_FORGE_H
#define TEST_FORGE_H

#include "abi/counters_abi.h"
#include "api/open64_convert.h"
#include "merged/layout.h"
#include "tally/module_table.h"

/* Every forged module has this block. */
enum { FORGED_COUNTERS = 32, FORGED_TABLES = 2 };

typedef struct {
  uint64_t counters[FORGED_COUNTERS];
  struct instr_value_table values[FORGED_TABLES];
  struct instr_target_table targets[FORGED_TABLES];
} forged_block;

fb_buffer encode_module(const fb_module *module);

/* A tally file without extents. A block of it is one forged_block per module. */
fb_buffer forge_tally(const fb_buffer *tables, uint32_t module_count);
void append_extent(fb_buffer *tally, enum instr_extent_kind kind, const void *bytes, size_t size);

/* A tally file of one module. */
fb_buffer tally_of(const fb_module *module, const forged_block *blocks, size_t block_count);

/* A tally file of a declared module. */
fb_buffer declared_tally(forged_block block, const void *labels, size_t size);

fb_buffer export_open64(fb_profile *profile, int phase, open64_losses *losses);

/* The inflated contents of a merged file that has one chunk. */
enum { PIECE_SUMMARY, PIECE_SOURCES, PIECE_LAYOUTS, PIECE_COUNTS, PIECE_COPIES, PIECES };

/* If `extra` is not NULL, adds a section with its kind and flags. */
fb_buffer forge_merged(const fb_buffer pieces[PIECES], const fb_section *extra);

/* Of a file with several chunks, takes the first. */
void split_merged(const fb_buffer *file, fb_buffer pieces[PIECES]);
void free_pieces(fb_buffer pieces[PIECES]);

/* Each recomputes every checksum whose subject lies within the file, which may hold anything. */
void reseal_tally(fb_buffer *file);
void reseal_merged(fb_buffer *file);

void write_file(const char *path, const fb_buffer *bytes);
fb_buffer read_file(const char *path);

#endif
