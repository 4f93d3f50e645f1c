/* Reads instr feedback. Link with -lfeedback.
 *
 * A profile is the sum of its input files. It holds functions, a function holds tables, and a table
 * holds one record per site. Everything that a profile hands out is read-only and lives until the
 * profile is closed. One thread at a time may use a profile. No call prints, exits or aborts. */
#ifndef INSTR_FEEDBACK_H
#define INSTR_FEEDBACK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define FB_API __attribute__((visibility("default")))

typedef struct fb_profile fb_profile;
typedef struct fb_function fb_function;

typedef enum { FB_OK, FB_ERR_IO, FB_ERR_FORMAT, FB_ERR_VERSION, FB_ERR_NOMEM } fb_status;

typedef struct {
  char message[4608]; /* The file's path, followed by the cause. */
} fb_error;

/* ---- Records ---- */

/* Kinds that this release does not know are kept, merged and written like any other. */
typedef enum {
  FB_BRANCH = 1,
  FB_LOOP = 2,
  FB_SHORT_CIRCUIT = 3,
  FB_SWITCH = 4,   /* Counts: the default. Entries: the cases, in source order. */
  FB_COMPGOTO = 5, /* Entries: the labels, by line. Counts: none; if foreign, the default. */
  FB_CALL = 6,     /* `name` is the callee, or "" for an indirect call. */
  FB_ICALL = 7, /* Counts: the total. Entries: the targets, by `name` and `file`. A foreign target
                   whose name is not known has its address as its `value`. */
  FB_VALUE = 8, /* Counts: the total. Entries: the values. `name` is "divisor" or "size". */
  FB_BLOCK = 9, /* Counts: executions. Entries: out edges; `value` is the target block. */
  /* Counts: the total. Entries: the differences in bytes between an access's successive
   * addresses. */
  FB_STRIDE = 10,
  /* The rest are sampled in bursts, so only their ratios mean anything. */
  /* How a model of a branch predictor fared on a condition, or on an operand of `&&` or `||`. */
  FB_PREDICTION = 11,
  /* A histogram of trip counts for each FB_LOOP record. An entry counts the times that the loop ran
   * at least `value` trips, but fewer than the next entry's `value`. */
  FB_TRIPS = 12,
  /* Counts: the number of samples. Entries: the values. `name` says what was sampled. If it starts
   * with "float", each value is the bits of a double. */
  FB_SAMPLE = 13,
  FB_FP_BIN = 14, /* The operands of a floating-point multiplication. */
  /* Only foreign functions (see FB_FUNCTION_FOREIGN) have these kinds, and they are not sampled. */
  FB_EDGE = 15,   /* Counts: executions of an edge whose ends are not known. */
  FB_INVOKE = 16, /* One per entry point. Counts: invocations. */
  FB_UNIT =
      /* A single record that describes the PU. `size` is Open64's PU size, and `fingerprint` is an
       * address that the PU had. */
  17,
  FB_REPEATS = 18, /* One per FB_STRIDE record. Counts: strides that equalled the one before. */
  /* A single record; see fb_profile_regions. Entries: Clang's region counters, in order. Counts: a
   * number that is 0 unless code ran whose counters are not known. */
  FB_REGIONS = 21
} fb_kind;

/* Indexes into fb_record.counts. */
enum { FB_TAKEN, FB_NOT_TAKEN, FB_BRANCH_COUNTS };
enum { FB_ZERO, FB_POSITIVE, FB_BACK, FB_ITERATE, FB_OUT, FB_LOOP_EXIT, FB_LOOP_COUNTS };
enum { FB_LEFT, FB_RIGHT, FB_NEITHER, FB_SHORT_CIRCUIT_COUNTS };
/* FB_ASSUMED is the part of FB_EXIT that was not observed. It counts tail calls, which are assumed
 * to have returned. */
enum { FB_ENTRY, FB_EXIT, FB_ASSUMED, FB_CALL_COUNTS };
enum { FB_SAMPLES, FB_MISSES, FB_PREDICTION_COUNTS };
enum { FB_FP_TOTAL, FB_LEFT_ZERO, FB_RIGHT_ZERO, FB_LEFT_ONE, FB_RIGHT_ONE, FB_FP_BIN_COUNTS };

enum {
  FB_RECORD_UNSIGNED = 1, /* Entry values are unsigned. */
  /* The entries are found at run time. Merging sums equal ones, and the hottest comes first. */
  FB_RECORD_OPEN = 2,
  FB_RECORD_OR = 4, /* A short circuit is `||`, not `&&`. */
  /* Some outcomes were guessed, because counting them would have broken a tail call. */
  FB_RECORD_ESTIMATED = 8,
  FB_RECORD_UNLABELLED = 16,      /* The cases' values or the labels' lines are not known. */
  FB_RECORD_UNKNOWN_ENTRIES = 32, /* The entries' counts are not known. */
  FB_RECORD_UNKNOWN = 1 << 16     /* This bit, shifted left by i, says that count i is not known. */
};

/* No string in a profile is NULL; an absent one is "". Line 0 means unknown. */
typedef struct {
  const char *file;
  uint32_t line;
  uint32_t column;
} fb_position;

typedef struct {
  int64_t value;
  /* A call target's linkage name. For a case that `value` cannot hold, its decimal text: a number
   * wider than 64 bits, or a range such as "100...999". For a computed goto, the label, if known.
   */
  const char *name;
  const char *file; /* The source file of a call target with internal linkage. */
  uint64_t count;
} fb_entry;

typedef struct {
  /* A hash of the site's code, but not of its position. Sites with equal code have the same
   * fingerprint. */
  uint64_t fingerprint;
  fb_position position;
  const char *name;
  uint32_t flags;
  uint32_t size; /* For a block, its number of IR instructions. */
  uint32_t count_count;
  uint32_t entry_count;
  uint32_t line_count;
  const uint64_t *counts;
  const fb_entry *entries;
  const fb_position *lines; /* For a block, each source line that it has code for. */
} fb_record;

/* Only foreign functions have unknown counts. A sum that includes one is unknown too. */
static inline bool fb_count_is_known(const fb_record *record, uint32_t index) {
  return index >= 16 || !(record->flags >> index & FB_RECORD_UNKNOWN);
}

/* A table holds the records of one kind, and a record's index is its id. A function has several
 * tables of a kind only if their shapes differ, as its blocks do between -O0 and -O2. */
typedef struct {
  uint32_t kind;
  uint32_t record_count;
  uint64_t shape;
  const fb_record *records;
} fb_table;

/* ---- Functions ---- */

/* A phase is the stage of compilation at which the probes were inserted, numbered as in Open64.
 * Phases 1 to 3 occur only in foreign functions. */
enum { FB_PHASE_SOURCE = 0, FB_PHASE_LATE = 4, FB_PHASES };

enum {
  FB_FUNCTION_LOCAL = 1, /* It has internal linkage. */
  /* It comes from one of Open64's version 2 files or from hand-written probes, and so has no
   * fingerprints, positions or blocks. */
  FB_FUNCTION_FOREIGN = 2,
  /* It holds the blocks of optimised code, from the plugin's second round. */
  FB_FUNCTION_LATE = 4,
  FB_FUNCTION_UNCOUNTED = 8, /* Its number of invocations is not known. */
  FB_FUNCTION_HEAP = 16, /* It is no function, but holds a part of what fb_profile_heap gives. */
  /* It holds only what optimising unchanged code needs. Its records have no positions or
   * fingerprints, some or all of its tables are missing, and its hashes have 24 bits. */
  FB_FUNCTION_LEAN = 32,
  FB_FUNCTION_REGIONS = 64, /* It is one of those that fb_profile_regions lists. */
  FB_FUNCTION_PHASE = 0x700 /* Holds a foreign function's phase; see fb_function_phase. */
};

/* Functions that agree in name, file, checksum, `unit`, phase, FB_FUNCTION_FOREIGN and
 * FB_FUNCTION_REGIONS are the same function, and their counts are summed. */
typedef struct {
  const char *name; /* The linkage name. */
  fb_position position;
  uint64_t checksum; /* A hash of its source sites, which is the same at every -O level. */
  /* Tells apart the static functions of a file that is compiled twice with different flags. It is 0
   * for other functions. */
  uint64_t unit;
  uint32_t flags;
} fb_identity;

/* One step of an inline stack: FB_CALL record `call` of the function `caller`. */
typedef struct {
  const char *caller;
  uint64_t caller_checksum;
  uint32_t call;
} fb_frame;

FB_API const fb_identity *fb_function_identity(const fb_function *function);
FB_API uint64_t fb_function_invocations(const fb_function *function);
FB_API int fb_function_phase(const fb_function *function);
FB_API size_t fb_function_table_count(const fb_function *function);
FB_API const fb_table *fb_function_table(const fb_function *function, size_t index);

/* Returns the table of this kind with the highest counts, or an empty table if there is none. The
 * result is never NULL. */
FB_API const fb_table *fb_function_find_table(const fb_function *function, fb_kind kind);

/* These give the function's inlined copies that ran. Each is an fb_function with the same tables,
 * and the function's own counts include theirs. There are none unless fb_options.copies was set. */
FB_API size_t fb_function_copy_count(const fb_function *function);
FB_API const fb_function *fb_function_copy(const fb_function *function, size_t index);

/* Returns an inlined copy's inline stack, innermost call first. Any other function has depth 0. */
FB_API const fb_frame *fb_function_stack(const fb_function *function, size_t *depth);

/* ---- The heap ---- */

typedef struct {
  const char *function; /* The linkage name of the function that makes the call. */
  fb_position position;
} fb_heap_frame;

/* A class of a histogram: the blocks whose size or lifetime is from `least` to `most`. */
typedef struct {
  uint64_t least;
  uint64_t most;
  uint64_t blocks;
} fb_heap_class;

/* What was allocated in one calling context. A call of realloc ends one block and starts another.
 */
typedef struct {
  const char *allocator; /* Such as "malloc", or "" for a call through a pointer. */
  const fb_heap_frame
      *frames; /* The first makes the allocation. There are none if it is unknown. */
  size_t frame_count;
  uint64_t blocks;
  uint64_t bytes; /* A size of 65,536 or more is rounded down by up to 1/16, as is a peak. */
  uint64_t peak;  /* The most bytes that were live at once, in any one run. */
  const fb_heap_class *sizes; /* In rising order, as are the lifetimes. */
  size_t size_count;
  /* Of the blocks that ended in the thread that allocated them. A lifetime is the number of
   * allocations that the thread made in between. */
  const fb_heap_class *lifetimes;
  size_t lifetime_count;
  uint64_t resized;    /* Blocks that realloc ended. */
  uint64_t handed_on;  /* Blocks that ended in another thread. */
  uint64_t unfollowed; /* Blocks whose end is not known. */
  uint64_t unfreed;    /* Blocks that instrumented code had not freed when the counts were read. */
} fb_heap_context;

typedef struct {
  uint64_t allocations; /* This and `samples` are always exact. */
  uint64_t samples;
  bool is_estimated; /* Whether the other figures, those of the contexts included, are estimates. */
  uint64_t bytes;
  uint64_t peak;                   /* The highest of any one run and image. */
  const fb_heap_context *contexts; /* By falling number of bytes. */
  size_t context_count;
} fb_heap;

/* ---- Profiles ---- */

typedef struct {
  size_t size; /* Set this to sizeof(fb_options). */
  bool copies; /* Keep the counts of inlined copies. */
  /* This is called for each damaged file within a folder, which is then left out. It may be
   * NULL. */
  void (*warn)(void *context, const char *message);
  void *context; /* This is passed to `warn` and `progress`. */
  /* A weight for each path, or NULL. The counts in that path's files are multiplied by it, with
   * saturation. */
  const uint64_t *weights;
  /* This is called after each file that fb_profile_open sums, damaged or not. It may be NULL. */
  void (*progress)(void *context, size_t files_done, size_t file_count);
  /* The most threads that may read merged files and compress the output; 0 means 1. With more,
   * `warn` and `progress` may be called on any of them, but never on two at once. */
  unsigned threads;
  bool lean; /* Keep only what optimisation needs; see FB_FUNCTION_LEAN. */
} fb_options;

/* Opens the sum of `paths`, each a feedback file or a folder of them. `options` may be NULL.
 * A missing path, a damaged file that was named itself, or a folder without a good file is an
 * error. On failure *out is NULL and `error`, unless NULL, says why. */
FB_API fb_status fb_profile_open(const char *const *paths, size_t path_count,
                                 const fb_options *options, fb_profile **out, fb_error *error);

/* Accepts NULL. */
FB_API void fb_profile_close(fb_profile *profile);

/* Finds the functions with this linkage name, including those with FB_FUNCTION_LATE. *count may be
 * 0. If the profile is a single merged file, only the parts that hold them are read. */
FB_API fb_status fb_profile_find(fb_profile *profile, const char *name,
                                 const fb_function *const **functions, size_t *count,
                                 fb_error *error);

/* Finds the functions that ran and have this checksum. Each one found costs a look-up, and many
 * functions with few sites have the same checksum. */
FB_API fb_status fb_profile_find_checksum(fb_profile *profile, uint64_t checksum,
                                          const fb_function *const **functions, size_t *count,
                                          fb_error *error);

/* Lists every function without FB_FUNCTION_LATE, FB_FUNCTION_HEAP or FB_FUNCTION_REGIONS, sorted by
 * identity. That includes those that never ran. */
FB_API fb_status fb_profile_functions(fb_profile *profile, const fb_function *const **functions,
                                      size_t *count, fb_error *error);

/* Lists the functions with FB_FUNCTION_LATE in the same way. They count the same runs again, so do
 * not add them to any total. */
FB_API fb_status fb_profile_late_functions(fb_profile *profile,
                                           const fb_function *const **functions, size_t *count,
                                           fb_error *error);

/* Lists the same runs as Clang's -fprofile-instr-generate would have counted them, sorted by
 * identity. Each has a function's name and invocations, and a table of kind FB_REGIONS. Its
 * checksum is Clang's hash. Its file is the base name of the main source file if the function has
 * internal linkage, and otherwise empty. No other call returns these. */
FB_API fb_status fb_profile_regions(fb_profile *profile, const fb_function *const **functions,
                                    size_t *count, fb_error *error);

/* Lists functions in the order in which they first ran. That is known only for those that training
 * entered by a call, and that are visible to other files or have their address taken. */
FB_API fb_status fb_profile_first_runs(fb_profile *profile, const fb_function *const **functions,
                                       size_t *count, fb_error *error);

/* Gives what instrumented code allocated. It is all zeros if there was nothing. */
FB_API fb_status fb_profile_heap(fb_profile *profile, const fb_heap **heap, fb_error *error);

/* Returns a mask that has bit p set if the profile holds a function of phase p. */
FB_API uint32_t fb_profile_phases(const fb_profile *profile);

/* The main source files of the instrumented modules, sorted. */
FB_API const char *const *fb_profile_sources(const fb_profile *profile, size_t *count);

/* Returns whether one of those paths has this name after its last slash. It does not read the whole
 * list. */
FB_API bool fb_profile_has_source(fb_profile *profile, const char *base_name);

/* The feedback files that were summed. */
FB_API const char *const *fb_profile_inputs(const fb_profile *profile, size_t *count);

/* The hottest `block_count` blocks, each run `min_count` times or more, make up `share` millionths
 * of all block executions. */
typedef struct {
  uint32_t share;
  uint64_t min_count;
  uint64_t block_count;
} fb_cutoff;

typedef struct {
  uint64_t function_count;
  uint64_t block_count;
  uint64_t total_count;
  uint64_t max_block_count;
  uint64_t max_invocations;
  size_t cutoff_count;
  const fb_cutoff *cutoffs; /* These are sorted by increasing share. */
} fb_summary;

/* The summary leaves out functions with FB_FUNCTION_LATE. */
FB_API const fb_summary *fb_profile_summary(const fb_profile *profile);

/* Writes one merged file. `path` is replaced only by a complete file. */
FB_API fb_status fb_profile_write(fb_profile *profile, const char *path, fb_error *error);

/* Returns the bytes of that merged file, which the caller frees. On failure *bytes is NULL. */
FB_API fb_status fb_profile_encode(fb_profile *profile, void **bytes, size_t *size,
                                   fb_error *error);

#ifdef __cplusplus
}
#endif
#endif
