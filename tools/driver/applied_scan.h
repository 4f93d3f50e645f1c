/* Collects what the plugin noted in the .instr.applied sections of a build. A section has a line
 *
 *     STATE KEY CHECKSUM UNIT PERMILLE
 *
 * for each trained function that a compilation looked up. STATE is E (exact), M (matched after
 * edits, keeping PERMILLE of the counts) or L (lost). The next three are 16 hex digits each, and
 * KEY is the name id of the trained function's name and file. */
#ifndef INSTR_DRIVER_APPLIED_SCAN_H
#define INSTR_DRIVER_APPLIED_SCAN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { ALL_KEPT = 1000 };

/* From worst to best. */
typedef enum { NOT_FOUND, NO_MATCH, MATCHED, EXACT } match_state;

typedef struct {
  uint64_t key;
  uint64_t checksum;
  uint64_t unit;
  match_state state;
  unsigned permille;
} applied_note;

typedef struct {
  void (*take)(void *context, const applied_note *note);
  void *context;
  size_t noted_files; /* The number of ELF files that have the section. */
  /* The number of LTO objects, which get the section only when they are linked. */
  size_t bitcode_files;
} applied_scan;

/* Reads a file, or all that are below a folder. On failure, prints why and returns false. */
bool scan_build(applied_scan *scan, char *path);

#endif
