/* Makes feedback files by hand, so that tests can put anything behind valid checksums.
 * The caller frees each buffer that is returned. */
#ifndef TEST_FORGE_H
#define TEST_FORGE_H

#include "abi/counters_abi.h"
#include "api/open64_convert.h"
#include "merged/layout.h"
#include "tally/module_table.h"

/* Every forged module has the same number of counters and tables in a shard. */
enum { FORGED_COUNTERS = 32, FORGED_TABLES = 2 };

typedef struct {
  uint64_t counters[FORGED_COUNTERS];
  struct instr_value_table values[FORGED_TABLES];
  struct instr_target_table targets[FORGED_TABLES];
} forged_shard;

fb_buffer encode_module(const fb_module *module);

/* Returns a tally file without extents. A shard of it consists of one forged_shard per module. */
fb_buffer forge_tally(const fb_buffer *tables, uint32_t module_count);
void append_extent(fb_buffer *tally, enum instr_extent_kind kind, const void *bytes, size_t size);

/* Returns a tally file that has one module. */
fb_buffer tally_of(const fb_module *module, const forged_shard *shards, size_t shard_count);

/* Returns a tally file that has one declared module, as hand-written probes make. */
fb_buffer declared_tally(forged_shard shard, const void *labels, size_t size);

fb_buffer export_open64(fb_profile *profile, int phase, open64_losses *losses);

/* These pieces are the inflated contents of a merged file that has one chunk. */
enum { PIECE_SUMMARY, PIECE_SOURCES, PIECE_LAYOUTS, PIECE_COUNTS, PIECE_COPIES, PIECES };

/* Builds a merged file from its pieces. If `extra` is not NULL, adds a section with its kind and
 * flags. */
fb_buffer forge_merged(const fb_buffer pieces[PIECES], const fb_section *extra);

/* Does the same for a lean file, whose last three pieces are not inflated. */
fb_buffer forge_lean(const fb_buffer pieces[PIECES]);

/* Splits a merged file into its pieces. If the file has several chunks, only the first is taken. */
void split_merged(const fb_buffer *file, fb_buffer pieces[PIECES]);
void free_pieces(fb_buffer pieces[PIECES]);

/* Each of these recomputes every checksum whose data lies within the file. The file may be damaged
 * in any way. */
void reseal_tally(fb_buffer *file);
void reseal_merged(fb_buffer *file);

void write_file(const char *path, const fb_buffer *bytes);
fb_buffer read_file(const char *path);

#endif
