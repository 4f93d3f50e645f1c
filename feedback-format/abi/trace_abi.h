/* What the plugin, the runtime and the reader agree on for traces and dead writes. Numbers in files
 * are little-endian, and 32-bit programs write the same layout. docs/traces.md has the outline. */
#ifndef INSTR_ABI_TRACE_ABI_H
#define INSTR_ABI_TRACE_ABI_H

#include <stdint.h>

/* ---- Sites ---- */

enum instr_site_kind {
  INSTR_SITE_READ,
  INSTR_SITE_WRITE,
  /* For dead writes, `size` is the number of the function's sites, of which this is the first. */
  INSTR_SITE_ENTRY,
  /* The entry by a tail call. It comes right after its function's INSTR_SITE_ENTRY. */
  INSTR_SITE_TAIL_ENTRY,
  INSTR_SITE_RETURN,
  INSTR_SITE_TAIL_CALL,
  INSTR_SITE_RESUME, /* A landing pad, or a return from setjmp or swapcontext. */
  INSTR_SITE_CALL,
  INSTR_SITE_LOCAL,
  INSTR_SITE_GLOBAL,
  INSTR_SITE_SUSPEND /* A call that switches to another fiber. */
};

/* A module's site table consists of this header, the sites, the frames and the text. */
struct instr_site_table {
  uint32_t site_count;
  uint32_t frame_count;
  uint32_t text_size;
  uint32_t function_count;
};

struct instr_site {
  uint32_t kind;
  uint32_t size;     /* The size of an access, or 0 if an INSTR_EVENT_SIZE gives it. */
  uint32_t frame;    /* The index of the frame that gives the site's source position. */
  uint32_t function; /* The index of the function that contains the site after inlining. */
  /* The index of another site plus 1, or 0 if there is none. For dead writes, that site declares
   * the variable that is written. In a trace, it is a preceding access, and this site's address is
   * that one's plus `offset`. */
  uint32_t base;
  /* For dead writes, the first site of a table has the module's analyses here, a bit for each. An
   * access has the index of a frame whose `name` is its field, and whose `line` holds its column
   * and, above that, its occurrence. Both are 0 in files from release 0.2. */
  int32_t offset;
};

/* A position, in a function that may have been inlined. Strings are offsets into the text.
 * A table's first frame describes the compilation: `name` is a hash of its code, and `file` is its
 * main source file. In files from release 0.2, the first frame is an ordinary one. */
struct instr_site_frame {
  uint32_t name; /* The name of the function or, for a variable's site, of the variable. */
  uint32_t file;
  uint32_t line;
  /* The index plus 1 of the earlier frame at which this one was inlined, or 0. */
  uint32_t caller;
};

/* This bit of a frame's line marks the call by which an allocation wrapper gets its block. */
#define INSTR_WRAPPED_CALL UINT32_C(0x80000000)

enum { INSTR_COLUMN_BITS = 16 };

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
  uintptr_t address; /* An address of 0 ends the list. */
  uintptr_t size;
  uintptr_t site;
};

/* Each object file has one of these for its traces, and one for its dead writes. */
struct instr_site_module {
  /* Sites are numbered across the whole process. This is 0 until the module is registered. */
  uintptr_t first_site;
  const struct instr_site_table *table;
  const char *folder;
  /* Only traces use this. It has a byte for each function that says whether to run its traced copy,
   * and then a byte for each that says whether the function is selected. */
  uint8_t *switches;
  const struct instr_global *globals; /* Only dead writes use this. */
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
  /* These give the wall-clock time at which the file was made. Both are 0 in files from release
   * 0.2. */
  uint16_t start_milliseconds;
  uint32_t start_seconds;
};

/* ---- Trace files: a header, then extents that are each padded to 8 bytes ---- */

struct instr_moment {
  uint64_t ticks;
  uint64_t nanoseconds;
};

enum { INSTR_TRACE_HEADER_SIZE = 4096, INSTR_SELECTION_SIZE = 4000, INSTR_CLOCK_BATCH = 256 };

struct instr_trace_header {
  struct instr_run_header run;
  struct instr_moment first, last;
  /* The selection, in the form that trace_select.h describes. */
  char selection[INSTR_SELECTION_SIZE];
  /* With an exact clock, the ticks that it takes to record INSTR_CLOCK_BATCH events. Otherwise, and
   * in files from release 0.2, it is 0. */
  uint64_t clock_cost;
};

enum instr_trace_extent_kind {
  /* The extent holds a module's site table and then its image's path. `number` is the number of its
   * first site. */
  INSTR_TRACE_MODULE = 1,
  INSTR_TRACE_CHUNK, /* The extent holds `number` events, packed as trace_codec.h describes. */
  /* The extent holds a thread's unpacked events. `number` is how many chunks the thread wrote
   * before them. If the file has more chunks than that, the last one contains these events too. */
  INSTR_TRACE_BUFFER
};

struct instr_trace_extent {
  uint32_t kind;
  uint32_t size; /* The number of bytes after this header. */
  uint32_t number;
  uint32_t thread; /* Each process numbers its threads from 1. */
  uint32_t thread_id;
  uint32_t unused;
  uint64_t first_tick, last_tick;
};

/* These events have no site. A slot that was reserved but never filled reads as
 * INSTR_EVENT_EMPTY. */
enum { INSTR_EVENT_EMPTY, INSTR_EVENT_SIZE, INSTR_EVENT_CLOCK, INSTR_EVENT_GAP, INSTR_FIRST_SITE };

/* The value of an INSTR_EVENT_CLOCK is in ticks. With this bit, it instead gives the nanoseconds
 * that the thread waited for a processor before the next such event. */
#define INSTR_WAITED (UINT64_C(1) << 63)

/* With this bit, it counts the samples that were taken since the last event: in its lowest
 * INSTR_SAMPLE_BITS those in traced images, and above that the others. A thread that is sampled has
 * one of these, perhaps with no samples, whenever it starts to record. */
#define INSTR_SAMPLED (UINT64_C(1) << 62)

/* The period is in nanoseconds of processor time. */
enum { INSTR_SAMPLE_BITS = 31, INSTR_SAMPLE_PERIOD = 100000 };

/* An access whose site has a `base` gets no event of its own. It overwrites the site of the
 * preceding event, which then stands for both accesses. This bit is set in the site until the last
 * access of such a series has been made. */
#define INSTR_UNFINISHED UINT32_C(0x40000000)

struct __attribute__((packed, aligned(4))) instr_event {
  /* The address that was accessed. For a call or return, it is where the function's return address
   * is stored. */
  uint64_t value;
  uint32_t site; /* This is stored last, so a slot with a site is complete. */
};

enum { INSTR_MAX_RESERVATION = 16 };

/* Traced code reserves slots by reading `cursor`, and adding to it with one instruction. If the old
 * value was not below `limit`, or the new one is not the sum, it calls __instr_trace_reserve
 * or __instr_trace_enter instead. Until its first such call, a thread uses a zeroed struct that
 * belongs to the image. */
struct __attribute__((aligned(8))) instr_trace_thread {
  uint64_t cursor;
  uint64_t limit;
  int64_t skip; /* How many more steps the thread makes in the original, untraced code. */
  /* A function that finds its own address here was reached by a tail call. */
  uint64_t tail_callee;
  uint64_t attached;
};

/* ---- Dead writes, silent stores and redundant loads ---- */

/* The three share contexts, objects and a file. The first two look for repeats. */
enum instr_analysis { INSTR_SILENT_STORES, INSTR_REDUNDANT_LOADS, INSTR_DEAD_WRITES };
enum { INSTR_REPEAT_ANALYSES = 2 };

static inline uint32_t instr_analyses_of(const struct instr_site_table *table) {
  uint32_t analyses = table->site_count ? (uint32_t)instr_sites(table)->offset : 0;
  return analyses ? analyses : 1U << INSTR_DEAD_WRITES;
}

/* Each byte of memory has a 32-bit shadow cell, which holds the context of the byte's unread write,
 * or 0. A context is a site within a node of the calling-context tree. Memory is divided into
 * regions, and a table leads from an address to its region's cells. The cells are preceded by a
 * stamp for each granule of the region, which gives the epoch in which that granule's cells are
 * valid. */
enum { INSTR_REGION_BITS_64 = 26, INSTR_REGION_BITS_32 = 20, INSTR_GRANULE_BITS = 7 };

/* This bit marks a write to a variable whose address does not escape. Uninstrumented code cannot
 * read such a variable, so the cell stays valid when its epoch ends. */
#define INSTR_CELL_PRIVATE UINT32_C(0x80000000)

/* This bit of instr_dead_thread.callee says that uninstrumented code has run, or will run when the
 * callee returns. */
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

/* Each thread counts in a lane of its own, until there are this many. Later threads share lanes,
 * and must add atomically. */
enum { INSTR_OWN_LANES = 64 };

struct instr_repeat_state {
  uint64_t bytes; /* All that were stored, or loaded, less those that are still in a slot. */
  uint64_t regions;
};

/* A thread's state. A handle has a context in its lower half, and the record number of that
 * context's node in its upper half. A node's first context is even. */
struct instr_dead_thread {
  uint64_t writes[INSTR_WRITE_COUNTERS];
  /* A caller stores its callee's address here. An instrumented callee that finds its own address
   * clears it on return. */
  uint64_t callee;
  uint64_t caller; /* The handle of the call being made. */
  /* The handle of the call that the callee will return from. It differs from `caller` after a tail
   * call. */
  uint64_t origin;
  uint64_t regions;
  uint64_t region_mask;
  uint64_t epoch; /* The address of the current epoch's number. */
  uint64_t lane;  /* Threads in different lanes count in different records. */
  uint64_t attached;
  /* Files from release 0.2 end before these. */
  uint64_t analyses; /* Those whose shadows the thread has been told of. */
  uint64_t nodes;    /* The address of an instr_node_cache. */
  uint64_t steps;    /* The address of an instr_step_cache. */
  struct instr_repeat_state repeats[INSTR_REPEAT_ANALYSES];
};

/* These say what a library function did to memory, in terms of three operands x, y and z. */
enum instr_effect {
  INSTR_EFFECT_READ,         /* It read y bytes at x. */
  INSTR_EFFECT_WRITE,        /* It wrote y bytes at x. */
  INSTR_EFFECT_READ_STRING,  /* It read the string x, but at most y bytes. */
  INSTR_EFFECT_WRITE_STRING, /* It wrote the string x, but at most y bytes. */
  INSTR_EFFECT_READ_NUMBER,  /* It read the text of the number at x. */
  INSTR_EFFECT_COMPARE,      /* It compared the strings x and y, but at most z bytes. */
  /* It read from x to y. If y is null, it read z bytes or else the whole string. */
  INSTR_EFFECT_SEARCH,
  INSTR_EFFECT_ALLOCATE, /* It allocated y bytes at x. */
  /* It allocated y bytes and stored their address at x, unless z is an error. */
  INSTR_EFFECT_ALLOCATE_AT,
  INSTR_EFFECT_MAP,       /* It mapped y bytes at x, with the flags z. */
  INSTR_EFFECT_DUPLICATE, /* It allocated and wrote the string x. */
  INSTR_EFFECT_FREE,      /* It is about to free x. */
  INSTR_EFFECT_LEND,      /* It gave x to a stream as its buffer. */
  INSTR_EFFECT_STREAM,    /* It used a stream, which may have waited for another thread. */
  /* It is about to start a thread in the function x, which may be uninstrumented. */
  INSTR_EFFECT_SPAWN,
  INSTR_EFFECT_WAIT /* It synchronised with another thread. */
};

/* The file is an array of records, of which the header is the first. */
enum instr_record_kind {
  INSTR_DEAD_UNUSED,
  /* A node of the calling-context tree. The key is the caller's context, the entry site and the
   * caller's node. The value is the handle of the entry site, which under recursion is that of an
   * ancestor. */
  INSTR_DEAD_NODE,
  /* The key is the contexts of the dead write, the killing write and the object. The value is the
   * number of dead bytes. */
  INSTR_DEAD_PAIR,
  /* The key is the module's first site and the size of its contents. The value is the number of
   * records after this one that hold the contents. Those are the site table and then the image's
   * path, which files from release 0.2 lack. */
  INSTR_DEAD_MODULE,
  /* The key is the thread's id and its thread pointer. The value is the number of records after
   * this one, which hold an instr_dead_thread. */
  INSTR_DEAD_THREAD,
  /* The key is the context of an access, and that of the object. A context of 0 stands for no
   * access yet. */
  INSTR_ACCESSOR,
  /* The key is the cell that an access finds, and the one that it leaves. The value is the number
   * of bytes that had the same value both times, less those that are still in a slot. */
  INSTR_STEP,
  /* The value is the number of records after this one, which hold the lane's instr_step_cache. */
  INSTR_STEP_CACHE
};

enum { INSTR_LANE_SHIFT = 8, INSTR_KIND_MASK = 0xff };

struct __attribute__((aligned(8))) instr_dead_record {
  uint32_t tag; /* This holds the record's kind and, for a pair or steps, their lane. */
  uint32_t key[3];
  uint32_t children[2]; /* The runtime keeps records in a search tree. Readers ignore these. */
  uint64_t value;
};

/* Each analysis of repeats has regions of its own. There a byte's cell holds twice the number of an
 * INSTR_ACCESSOR record, or 0 if the runtime has yet to look up the byte's object.
 *
 * On either side of a region's cells are INSTR_GUARD_CELLS that stay 0. So accesses that are no
 * further apart can share the search for their region: in the wrong one, they find 0, and call the
 * runtime. For loads, all this is preceded by the value that each byte last gave. */
enum { INSTR_GUARD_CELLS = 4096 };

/* One of these bits is set in a cell whose accessor has a context, and tells its analysis. Steps
 * from other cells are no repeats. */
enum { INSTR_STORED = 1 << 29, INSTR_LOADED = 1 << 30 };

static inline uint32_t instr_access_bit(enum instr_analysis analysis) {
  return analysis == INSTR_SILENT_STORES ? INSTR_STORED : INSTR_LOADED;
}

/* If the access has an inline check, the cell includes this times the logarithm of its size. */
enum { INSTR_CELL_SIZE = 1 << 26 };

static inline uint32_t instr_accessor_of(uint32_t cell) {
  return cell % INSTR_CELL_SIZE / 2;
}

/* Instrumented code leaves accesses of more bytes than this to the runtime. */
enum { INSTR_WIDEST_INLINE = 16 };

enum { INSTR_NODE_SLOTS = 1 << 13, INSTR_STEP_SLOTS = 1 << 15, INSTR_SHIFTS = 1 << 14 };

/* The factor is odd, so any INSTR_SHIFTS consecutive sites all get different shifts. */
static inline uint32_t instr_slot_shift(uint32_t site) {
  return site * 10125 % INSTR_SHIFTS;
}

/* The key is the caller's context and, above that, the entry site. It is 0 in an empty slot. */
struct instr_node_slot {
  uint64_t key;
  uint64_t handle;
};

/* A node's slot is the caller's context plus instr_slot_shift of the entry site's index in its
 * module, modulo the size. */
struct instr_node_cache {
  struct instr_node_slot slots[INSTR_NODE_SLOTS];
};

/* The key is the cell that an access finds, plus instr_key_base. It is 0 in an empty slot, and odd
 * while the runtime is emptying it. `counts` has the accesses in its upper half, and in its lower
 * half those that had the same value. An access that sets its top bit calls the runtime. */
struct __attribute__((aligned(8))) instr_step_slot {
  uint64_t key;
  uint32_t after;
  uint32_t counts;
};

enum { INSTR_ONE_ACCESS = 1 << 16 };

static inline uint32_t instr_slot_bytes(uint32_t after, uint32_t counts) {
  return counts / INSTR_ONE_ACCESS << after / INSTR_CELL_SIZE % 8;
}

static inline uint32_t instr_slot_same_bytes(uint32_t after, uint32_t counts) {
  return counts % INSTR_ONE_ACCESS << after / INSTR_CELL_SIZE % 8;
}

/* A step's slot is half its key, modulo INSTR_STEP_SLOTS, plus instr_slot_shift of the access's
 * place among its function's sites. Counting in the slot spares each access a cache miss. */
struct instr_step_cache {
  struct instr_step_slot slots[INSTR_STEP_SLOTS + INSTR_SHIFTS];
};

/* `entry` is the context of a function's entry. The result is linear in it, and tells apart the
 * places that have the same instr_slot_shift. */
static inline uint64_t instr_key_base(uint32_t entry, uint32_t place) {
  return (entry + place / INSTR_SHIFTS * INSTR_SHIFTS) * UINT64_C(0x100000001);
}

static inline uint32_t instr_cell_in_key(uint64_t key) {
  return ((uint32_t)key - (uint32_t)(key >> 32)) & ~UINT32_C(1);
}

#endif
