/* Feedback of one phase as Open64's records. It stands between version 2's bytes and a profile:
 *
 *     bytes -- open64/decode.c --> Fb_File_Info -- open64/import.c --> store
 *     bytes <-- open64/encode.c -- Fb_File_Info <-- api/open64_convert.c -- profile
 *
 * and <instr/open64.h> hands it out as it is. */
#ifndef FB_OPEN64_FILE_H
#define FB_OPEN64_FILE_H

#include "support/bytes.h"

#include <instr/open64.h>

_Static_assert(sizeof(Fb_Hdr) == 48 && sizeof(Pu_Hdr) == 152 && sizeof(FB_TNV) == 216,
               "these are written as they are");

/* The tables of a PU, in the order that they have in a file. Phase 4 has the code generator's (CG)
 * tables, and the other phases have the rest. */
typedef enum {
  OPEN64_INVOKE,
  OPEN64_BRANCH,
  OPEN64_SWITCH,
  OPEN64_COMPGOTO,
  OPEN64_LOOP,
  OPEN64_CIRCUIT,
  OPEN64_CALL,
  OPEN64_VALUE,
  OPEN64_FP_BIN,
  OPEN64_ICALL,
  OPEN64_EDGE,
  OPEN64_FIRST_CG = OPEN64_EDGE,
  OPEN64_CG_VALUE,
  OPEN64_STRIDE,
  OPEN64_TABLES
} open64_table;

/* The formats of a record. Records of the first two formats start with `freq_count` FB_FREQ
 * values. */
typedef enum {
  OPEN64_FREQS,
  OPEN64_CALL_INFO,
  OPEN64_TARGETS,
  OPEN64_VALUE_INFO,
  OPEN64_TNV
} open64_sort;

enum { OPEN64_FREQ_SIZE = 8, OPEN64_MOST_FREQS = 6 };

typedef struct {
  fb_kind kind;
  open64_sort sort;
  size_t size; /* The size of a record in memory. */
  /* The size of a record in a file. For a list of targets, only the list's length is included. */
  size_t stored_size;
  /* The offset within Pu_Hdr of the field that holds the table's offset. */
  size_t offset_field;
  size_t length_field;
  size_t freq_count;
  uint8_t counts[OPEN64_MOST_FREQS]; /* The index in fb_record.counts of each FB_FREQ. */
} open64_form;

extern const open64_form fb_open64_forms[OPEN64_TABLES];

typedef struct PU_Profile_Handle {
  const Fb_File_Info *file;
  Pu_Hdr *header;
  const char *name;
  uint32_t lengths[OPEN64_TABLES];
  char *records[OPEN64_TABLES];
} open64_pu;

/* The struct starts zeroed. It must not be moved, because its PUs point back to it. */
struct Fb_File_Info {
  fb_arena arena; /* It owns the memory that the other fields point to. */
  Fb_Hdr header;
  Pu_Hdr *pu_headers;
  char *strings;
  open64_pu *pus;
  const open64_pu **by_address;
  const open64_pu **by_function;
};

static inline bool fb_open64_is_cg(const Fb_File_Info *file) {
  return file->header.phase_num == FB_PHASE_LATE;
}

static inline bool fb_open64_has_table(const Fb_File_Info *file, open64_table table) {
  return fb_open64_is_cg(file) == (table >= OPEN64_FIRST_CG);
}

static inline uint32_t *fb_open64_field(Pu_Hdr *header, size_t offset) {
  return (uint32_t *)((char *)header + offset);
}

static inline void *fb_open64_record(const open64_pu *pu, open64_table table, size_t id) {
  return pu->records[table] + id * fb_open64_forms[table].size;
}

/* Open64 marks an FB_FREQ without a count by a value equal to its type. */
static inline FB_FREQ fb_open64_no_count(FB_FREQ_TYPE type) {
  return (FB_FREQ){type, type};
}

/* Returns the part of a full name after its last slash. */
const char *fb_open64_function_name(const char *full_name);

/* These return false if memory ran out. */
bool fb_open64_allocate_pus(Fb_File_Info *file, size_t count);
bool fb_open64_allocate_table(Fb_File_Info *file, open64_pu *pu, open64_table table,
                              uint32_t length);
bool fb_open64_index(Fb_File_Info *file);

/* These may be called only after fb_open64_index. Each returns the first PU that matches, or
 * NULL. */
const open64_pu *fb_open64_at(const Fb_File_Info *file, uint64_t address);
const open64_pu *fb_open64_named(const Fb_File_Info *file, const char *source, size_t source_length,
                                 const char *function);

/* Reads, checks and indexes a whole version 2 file. */
fb_problem fb_open64_decode(int descriptor, Fb_File_Info *file);

/* Writes a version 2 file, and sets the offsets in the headers. Adds the number of counts that had
 * to be rounded to *rounded. */
fb_problem fb_open64_encode(Fb_File_Info *file, fb_buffer *out, uint64_t *rounded);

#endif
