/* What the plugin, the runtime and the reader agree on for traces and dead writes. Numbers in files
 * are little-endian, and 32-bit programs write the same layout. docs/traces.md has the outline. */
#ifndef INSTR_ABI_TRACE_ABI_H
#define INSTR_ABI_TRACE_ABI_H

#include <stdint.h>

/* ---- Sites ---- */

enum instr_site_kind {
  INSTR_SITE_READ,
  INSTR_SITE_WRITE,
  INSTR_SITE_ENTRY,      /* For dead writes, `size` counts the function's sites, this one first. */
  INSTR_SITE_TAIL_ENTRY, /* Follows its function's INSTR_SITE_ENTRY. */
  INSTR_SITE_RETURN,
  INSTR_SITE_TAIL_CALL,
  INSTR_SITE_RESUME, /* A landing pad, or a return from setjmp. */
  INSTR_SITE_CALL,
  INSTR_SITE_LOCAL,
  INSTR_SITE_GLOBAL
};

/* A module's table is this, then the sites, the frames and the text. */
struct instr_site_table {
  uint32_t site_count;
  uint32_t frame_count;
  uint32_t text_size;
  uint32_t function_count;
};

struct instr_site {
  uint32_t kind;
  uint32_t size;     /* Of an access; 0 if an INSTR_EVENT_SIZE gives it. */
  uint32_t frame;    /* Its position. */
  uint32_t function; /* The compiled function that holds it. */
  /* One more than another site, or 0. For dead writes, that declares the variable written. In a
   * trace, it is an access just before, whose address plus `offset` is this one's. */
  uint32_t base;
  int32_t offset;
};

/* A position, in a function that may have been inlined. Strings are offsets into the text.
 * A table's first frame describes the compilation: `name` is a hash of its code, and `file` is its
 * main source file. In files from release 0.2, the first frame is an ordinary one. */
struct instr_site_frame {
  uint32_t name; /* The function's; for a variable's site, the variable's. */
  uint32_t file;
  uint32_t line;
  uint32_t caller; /* One more than the earlier frame that it was inlined at, or 0. */
};

static inline const struct instr_site *instr_sites(const struct instr_site_table *table) {
  return (const struct instr_site *)(table + 1);
}

static inline const struct instr_site_frame *instr_frames(const struct instr_site_table *table) {
  return (const struct instr_site_frame *)(instr_sites(table) + table->site_count);
}

static inline const char *instr_site_text(const struct instr_site_table *table) {
  return (const char *)(instr_frames(table) + table->frame_count);
}

static inline uint64_t instr_site_table_size(const struct instr_site_table *table) {
  return sizeof *table + (uint64_t)table->site_count * sizeof(struct instr_site) +
         (uint64_t)table->frame_count * sizeof(struct instr_site_frame) + table->text_size;
}

struct instr_global {
  uintptr_t address; /* 0 ends the list. */
  uintptr_t size;
  uintptr_t site;
};

/* One in each object file for its traces, and one for its dead writes. */
struct instr_site_module {
  uintptr_t first_site; /* The process numbers all its sites. 0 until the module is registered. */
  const struct instr_site_table *table;
  const char *folder;
  /* Traces: for each function, whether to run its traced code; then, whether it is selected. */
  uint8_t *switches;
  const struct instr_global *globals; /* Dead writes. */
  struct instr_site_module *next;
};

/* ---- Both kinds of file ---- */

#define INSTR_TRACE_IDENT "instr trace\n"
#define INSTR_TRACE_SUFFIX ".trace"
#define INSTR_DEAD_IDENT "instr dead\n"
#define INSTR_DEAD_SUFFIX ".dead"

enum { INSTR_RUN_VERSION = 1 };
enum { INSTR_RUN_ENDED = 1, INSTR_RUN_CUT = 2 };

struct instr_run_header {
  char ident[16];
  uint32_t version;
  uint32_t process;
  uint16_t flags;
  /* When the file was made, by the wall clock. Both are 0 in files from release 0.2. */
  uint16_t start_milliseconds;
  uint32_t start_seconds;
};

/* ---- Trace files: a header, then extents that are each padded to 8 bytes ---- */

struct instr_moment {
  uint64_t ticks;
  uint64_t nanoseconds;
};

enum { INSTR_TRACE_HEADER_SIZE = 4096, INSTR_SELECTION_SIZE = 4000 };

struct instr_trace_header {
  struct instr_run_header run;
  struct instr_moment first, last;
  char selection[INSTR_SELECTION_SIZE]; /* Terms that each end in a NUL, then an empty one. */
};

enum instr_trace_extent_kind {
  INSTR_TRACE_MODULE = 1, /* `number` is its first site. Holds its table, then its image's path. */
  INSTR_TRACE_CHUNK,      /* `number` counts its events, which are packed as trace_codec.h says. */
  INSTR_TRACE_BUFFER /* Holds raw events. `number` counts the thread's chunks before them; if the
                        file has more, the last one holds these events too. */
};

struct instr_trace_extent {
  uint32_t kind;
  uint32_t size; /* Of what follows. */
  uint32_t number;
  uint32_t thread; /* Counts from 1 in each process. */
  uint32_t thread_id;
  uint32_t unused;
  uint64_t first_tick, last_tick;
};

/* Events that have no site. A slot that was reserved but never filled is empty. */
enum { INSTR_EVENT_EMPTY, INSTR_EVENT_SIZE, INSTR_EVENT_CLOCK, INSTR_EVENT_GAP, INSTR_FIRST_SITE };

/* An access that has a base gets no event. It replaces the site of the one before, which then
 * stands for both. Until the last of those is made, the site is marked as unfinished. */
#define INSTR_UNFINISHED UINT32_C(0x40000000)

struct __attribute__((packed, aligned(4))) instr_event {
  uint64_t value; /* The address accessed, or else that of the function's return address. */
  uint32_t site;  /* Stored last. */
};

enum { INSTR_MAX_RESERVATION = 16 };

/* Traced code reserves slots by adding to `cursor`. If the old value was not below `limit`, it gets
 * them from __instr_trace_reserve instead. Until then, a thread has a blank one of its image's. */
struct __attribute__((aligned(8))) instr_trace_thread {
  uint64_t cursor;
  uint64_t limit;
  int64_t skip;         /* Steps to make in the original code. */
  uint64_t tail_callee; /* Tells a function that it was reached by a tail call. */
  uint64_t attached;
};

/* ---- Dead writes ---- */

/* Each byte has a 32-bit cell with the context of its unread write, or 0. A context is a site in a
 * node of the calling-context tree. A table leads from an address to its region's cells. Before
 * those lies a stamp for each block: the epoch in which its cells hold. */
enum { INSTR_REGION_BITS_64 = 26, INSTR_REGION_BITS_32 = 20, INSTR_BLOCK_BITS = 7 };

/* Marks a write to a variable whose address goes nowhere, which thus outlasts its epoch. */
#define INSTR_CELL_PRIVATE UINT32_C(0x80000000)

/* In instr_dead_thread.callee: uninstrumented code has run, or will when the callee returns. */
#define INSTR_FOREIGN (UINT64_C(1) << 63)

enum { INSTR_LARGE_WRITES = 6, INSTR_LARGE_BYTES, INSTR_WRITE_COUNTERS };

static inline unsigned instr_write_counter(uint64_t size) {
  switch (size) {
  case 1:
    return 0;
  case 2:
    return 1;
  case 4:
    return 2;
  case 8:
    return 3;
  case 10:
    return 4;
  case 16:
    return 5;
  default:
    return INSTR_LARGE_WRITES;
  }
}

/* A handle is a context, with its node's record number in the upper half. */
struct instr_dead_thread {
  uint64_t writes[INSTR_WRITE_COUNTERS];
  uint64_t callee; /* Set before a call. A callee that finds itself here clears it on return. */
  uint64_t caller; /* The handle of the call being made. */
  uint64_t origin; /* That of the call that will be returned from; differs after a tail call. */
  uint64_t regions;
  uint64_t region_mask;
  uint64_t epoch; /* Its address. */
  uint64_t lane;  /* Threads count in separate records. */
  uint64_t attached;
};

/* What a library function did with its operands x, y and z. */
enum instr_effect {
  INSTR_EFFECT_READ,         /* y bytes at x. */
  INSTR_EFFECT_WRITE,        /* Likewise. */
  INSTR_EFFECT_READ_STRING,  /* x, but at most y bytes. */
  INSTR_EFFECT_WRITE_STRING, /* Likewise. */
  INSTR_EFFECT_READ_NUMBER,  /* The one spelled at x. */
  INSTR_EFFECT_COMPARE,      /* The strings x and y, but at most z bytes. */
  INSTR_EFFECT_SEARCH,       /* Read from x to y; if y is null, z bytes or else the string. */
  INSTR_EFFECT_ALLOCATE,     /* y bytes at x. */
  INSTR_EFFECT_ALLOCATE_AT,  /* The same with the address stored at x, unless z is an error. */
  INSTR_EFFECT_DUPLICATE,    /* Allocated the string x. */
  INSTR_EFFECT_FREE,         /* Is about to free x. */
  INSTR_EFFECT_LEND,         /* Gave x to a stream as its buffer. */
  INSTR_EFFECT_STREAM,       /* Used a stream. */
  INSTR_EFFECT_SPAWN,        /* Is about to start a thread in x, which may be uninstrumented. */
  INSTR_EFFECT_WAIT          /* Synchronised with another thread. */
};

/* The file is an array of records, of which the header is the first. */
enum instr_record_kind {
  INSTR_DEAD_UNUSED,
  INSTR_DEAD_NODE,   /* Key: the caller's context, the entry site, the caller's node. Value: the
                        handle of the entry site; under recursion, an ancestor's. */
  INSTR_DEAD_PAIR,   /* Key: the dead and killing contexts, and the object's. Value: bytes. */
  INSTR_DEAD_MODULE, /* Key: the first site, and the size of the contents: the table, and then the
                        path of its image, which files from release 0.2 lack. Value: the number of
                        records that follow and hold the contents. */
  INSTR_DEAD_THREAD  /* Key: the id, the thread pointer. Value: likewise, an instr_dead_thread. */
};

enum { INSTR_LANE_SHIFT = 8, INSTR_KIND_MASK = 0xff };

struct __attribute__((aligned(8))) instr_dead_record {
  uint32_t tag; /* The kind, and a pair's lane. */
  uint32_t key[3];
  uint32_t children[2]; /* For the runtime's searches. */
  uint64_t value;
};

#endif
