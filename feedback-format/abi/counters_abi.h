/* What the plugin, the runtime and the reader must agree on, byte for byte.
 *
 * An image is an executable or a shared library, and a module is one of its object files. Each
 * module owns an array of 64-bit words: its counters, then its value tables, then its target
 * tables. The linker gathers the arrays in one section. A shard is a copy of that section which one
 * thread at a time counts in. Instrumented code reaches it by adding the thread's bias to a word's
 * own address, so with a bias of 0 it counts in the section itself.
 *
 * Shards live in a tally file, which every run of one build of an image maps and adds to. */
#ifndef INSTR_ABI_COUNTERS_ABI_H
#define INSTR_ABI_COUNTERS_ABI_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Tables of values ---- */

enum { INSTR_TABLE_BITS = 4, INSTR_TABLE_SIZE = 1 << INSTR_TABLE_BITS };

/* A value's key is `value ^ INSTR_VALUE_SALT`, so that a zeroed cell does not stand for 0. */
#define INSTR_VALUE_SALT UINT64_C(0xffffffff9e3779b9)
#define INSTR_HASH_MULTIPLIER UINT32_C(0x9e3779b1)

/* Among the counters, each table has this many bytes of hints. Instrumented code picks one by a
 * hash of the value, and tries the cell at that offset, rounded down, before it calls the runtime.
 * So any hint is safe, and a wrong one only costs time. */
enum { INSTR_HINT_BITS = 6, INSTR_HINTS = 1 << INSTR_HINT_BITS };

struct instr_cell {
  uint64_t key;
  /* The hits since the value took this cell, which never exceed its true count. */
  uint64_t hits;
};

/* A Space-Saving table: a new value replaces the one with the least hits + inherited, and inherits
 * that sum. A cell without hits is empty. One value may hold several cells; readers add them. */
struct instr_value_table {
  struct instr_cell cells[INSTR_TABLE_SIZE];
  uint64_t inherited[INSTR_TABLE_SIZE];
};

/* A target's key is `address ^ image->target_salt`, which means nothing to another process. So each
 * cell also holds the target's name id, by which the reader identifies it. */
struct instr_target_table {
  struct instr_value_table values;
  uint64_t name_ids[INSTR_TABLE_SIZE];
};

/* ---- Sampling ---- */

/* Facts that are too costly to record every time are sampled in bursts. Instrumented code
 * decrements the low half of `countdown`, and calls the runtime if that goes negative. Each sample
 * is weighted by the number of events that it stands for, so the counts estimate the true ones. */
struct instr_sampler {
  uint64_t countdown;
  uint64_t taken; /* The number of samples so far. */
  uint64_t last;  /* For a stride, the previous address. */
  uint64_t total;
  /* A condition's count of mispredictions, or a loop's trip-count buckets, follow this struct. */
};

enum { INSTR_TRIP_BUCKETS = 10 };

/* Returns the lowest trip count that falls in a bucket. */
static inline uint64_t instr_trip_bound(unsigned bucket) {
  return bucket <= 4 ? bucket : bucket <= 7 ? 1U << (bucket - 2) : 1U << (2 * bucket - 9);
}

static inline unsigned instr_trip_bucket(uint64_t trips) {
  unsigned bucket = INSTR_TRIP_BUCKETS - 1;
  while (trips < instr_trip_bound(bucket))
    bucket--;
  return bucket;
}

void __instr_sample_outcome(struct instr_sampler *sampler, uint64_t outcome);
void __instr_sample_trips(struct instr_sampler *sampler, uint64_t trips);
void __instr_sample_value(struct instr_sampler *sampler, uint64_t value,
                          struct instr_value_table *table);

/* Strides are collected only on request, so every one is counted rather than sampled. */
void __instr_count_stride(struct instr_sampler *sampler, uint64_t address,
                          struct instr_value_table *table);

/* ---- Names of call targets ---- */

/* A target's label is its linkage name, a NUL, its source file if it has internal linkage, and a
 * NUL. Its name id is the FNV-1a hash of the label, and never 0. */
static inline uint64_t instr_name_id(const char *label, uint64_t size) {
  uint64_t hash = UINT64_C(0xcbf29ce484222325);
  for (uint64_t i = 0; i < size; i++)
    hash = (hash ^ (unsigned char)label[i]) * UINT64_C(0x100000001b3);
  return hash ? hash : 1;
}

#define INSTR_PREFIX_MAGIC UINT32_C(0xf1b0c5a7)

/* This is placed just before the entry of each instrumented function whose address can be taken.
 * Unlike a table of addresses, it keeps no dead function alive, and unlike a symbol it survives
 * strip. */
struct instr_prefix {
  uint64_t name_id;
  int32_t label_offset; /* The offset from the function's entry to its label. */
  uint32_t magic;
};

/* ---- Inside the program ---- */

#define INSTR_MODULES_SECTION "instr_modules"
#define INSTR_IMAGE_SECTION "instr_image"
#define INSTR_WORDS_SECTION "instr_words"
#define INSTR_DEFAULT_FOLDER "instr-feedback"

/* Each module has one of these. The linker makes an array of them in INSTR_MODULES_SECTION. */
struct instr_module {
  uint64_t table_hash;  /* XXH3-64 of the module table. */
  const uint8_t *table; /* Tells the reader what the words mean; opaque to the runtime. */
  uint64_t *words;      /* Aligned to 64 bytes. */
  const char *folder;
  uint32_t table_size;
  uint32_t counter_count; /* A multiple of 8. */
  uint32_t value_table_count;
  uint32_t target_table_count;
};

/* Each image has one of these, at the start of INSTR_IMAGE_SECTION. */
struct instr_image {
  uint64_t target_salt; /* The runtime changes it whenever an address may have a new meaning. */
  const struct instr_module *modules_begin;
  const struct instr_module *modules_end;
  intptr_t *(*thread_bias)(void); /* Returns the address of the calling thread's bias. */
  void *state;                    /* This is the runtime's own, and starts as NULL. */
  /* The offset from the thread pointer to the bias. The runtime sets it. */
  intptr_t bias_offset;
};

/* Until the image is registered, `bias_offset` leads to this word of glibc's thread descriptor,
 * which is padding and so reads as a bias of 0. On AArch64 the descriptor has no fixed place, so
 * `bias_offset` starts as 0, which instrumented code takes for a bias of 0. */
enum { INSTR_ZERO_WORD = 23 };

/* Called by the image's first constructor and by its last destructor. `own_offset` leads from the
 * calling thread's pointer to the image's variable `__instr_bias`. `descriptor` is that variable's
 * TLS descriptor, or the offset again in an executable, whose bias is always in that variable. */
void __instr_register_image(struct instr_image *image, intptr_t own_offset,
                            const intptr_t *descriptor);
void __instr_unregister(struct instr_image *image);

/* Called on entry to a function while the thread's bias is 0. Gives the thread a shard and sets its
 * bias. Before the image is registered it does nothing, and must not touch libc. */
void __instr_attach(struct instr_image *image);

/* A function that records when it first ran calls this instead, while its stamp is 0. The stamp is
 * a word among its counters, so it is always 0 while the bias is. This attaches the thread, and
 * sets the stamp higher than those of the functions that ran earlier. `stamp` is an unbiased
 * address. */
void __instr_enter(uint64_t *stamp, struct instr_image *image);

/* Called before and after a call that may block. In between the bias may be 0, and another thread
 * may take the shard's pages. The second takes what the first returned. */
intptr_t __instr_park(struct instr_image *image);
void __instr_unpark(struct instr_image *image, intptr_t bias);

/* These count one value or call whose hint led to another key, and correct the hint. `table` is
 * already biased. On x86-64 the first of them preserves the vector registers, as do the
 * samplers. */
void __instr_find_value(struct instr_value_table *table, uint64_t value, uint8_t *hint);
void __instr_find_target(struct instr_target_table *table, void *target, uint8_t *hint,
                         struct instr_image *image);

/* Called after dlclose, _Fork and the like, which the runtime has no other way to notice. */
void __instr_resync(void);

/* The calls of libc, or of libseccomp, by which a program changes what the runtime relies on. */
enum instr_watched_call {
  INSTR_CALL_SYSCALL,
  INSTR_CALL_PRCTL,
  INSTR_CALL_SECCOMP_LOAD,
  INSTR_CALL_SET_USER, /* setuid and the like. */
  INSTR_CALL_CONFINE,  /* chroot and the like. */
  INSTR_CALL_SIGACTION,
  INSTR_CALL_SIGNAL, /* Any other call that sets the action of the signal in its first argument. */
  INSTR_CALL_SIGNAL_MASK,
  INSTR_CALL_EXEC /* Any call that starts another program. */
};

/* These are called before and after such a call. The first takes the call's first four arguments.
 * The second takes the token that the first returned, and the call's result. With a token of 0 it
 * only checks whether the process has forked. */
uintptr_t __instr_before_call(uintptr_t kind, uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d);
void __instr_after_call(uintptr_t token, intptr_t result);

/* Called in place of clone, whose child starts in a function of its own. */
int __instr_clone(int (*body)(void *), void *stack, int flags, void *argument, ...);

/* These are called at the start and end of an ifunc resolver, which in a static program runs before
 * there is a thread pointer. */
void __instr_resolver_enter(void);
void __instr_resolver_leave(void);

/* ---- Probes left as calls ---- */

/* A function's probes count in slots, which are grouped by kind in this order. */
enum instr_probe_kind {
  INSTR_PROBE_INVOKE,
  INSTR_PROBE_BRANCH,
  INSTR_PROBE_SHORT_CIRCUIT,
  INSTR_PROBE_LOOP,
  INSTR_PROBE_CALL,
  INSTR_PROBE_ICALL,
  INSTR_PROBE_VALUE,
  INSTR_PROBE_FLOW,
  INSTR_PROBE_SWITCH,
  INSTR_PROBE_COMPGOTO,
  INSTR_PROBE_KINDS
};

/* The slots of one site. Invoke, icall, value and flow sites have a single one. */
enum { INSTR_SLOT_TRUE, INSTR_SLOT_FALSE, INSTR_CONDITION_SLOTS };
enum { INSTR_SLOT_ENTRY, INSTR_SLOT_EXIT, INSTR_SLOT_TAIL, INSTR_CALL_SLOTS };
enum {
  INSTR_SLOT_ARRIVAL,
  INSTR_SLOT_TRIP,
  INSTR_SLOT_FIRST_TRIP,
  INSTR_SLOT_ZERO,
  INSTR_SLOT_OUT,
  INSTR_LOOP_SLOTS
};

/* The handle that `__profile_*` calls take. Its pointers are unbiased. */
struct instr_pu {
  struct instr_image *image;
  uint64_t *slots;
  struct instr_value_table *value_tables;   /* One per value site. */
  struct instr_target_table *target_tables; /* One per icall site. */
  /* Switch k has the slots from switch_slots[k] to just before switch_slots[k + 1]: the default,
   * then its cases. The slots of computed gotos are arranged in the same way. */
  const uint32_t *switch_slots;
  const uint32_t *compgoto_slots;
  uint32_t first_slot[INSTR_PROBE_KINDS];
  uint32_t site_count[INSTR_PROBE_KINDS];
  uint32_t records_all_values; /* It was built with collect=values; see public_values.h. */
};

/* ---- Probes called by hand ---- */

/* Hand-written probes count in a declared module, which has no module table. Labels say what its
 * words mean instead. The name in such a label consists of one of these marks, hexadecimal numbers
 * that each end in a comma, a space, and a name. */
enum { INSTR_DECLARATION_MARK = 1, INSTR_ADDRESS_MARK = 2 };

/* A label declares sites of an instr_probe_kind, or one of these further kinds. Here a flow site is
 * an edge, and INSTR_DECLARE_UNIT declares a PU. */
enum { INSTR_DECLARE_FP_BIN = INSTR_PROBE_KINDS, INSTR_DECLARE_STRIDE, INSTR_DECLARE_UNIT };

/* This slot holds a flag instead of a count. */
enum { INSTR_SLOT_JUST_ARRIVED = INSTR_SLOT_ZERO };
enum {
  INSTR_SLOT_PRODUCTS,
  INSTR_SLOT_LEFT_ZERO,
  INSTR_SLOT_RIGHT_ZERO,
  INSTR_SLOT_LEFT_ONE,
  INSTR_SLOT_RIGHT_ONE,
  INSTR_FP_BIN_SLOTS
};
enum {
  INSTR_SLOT_ACCESSES,
  INSTR_SLOT_REPEATS,
  INSTR_SLOT_LAST_ADDRESS, /* This and the next take two slots each. */
  INSTR_SLOT_LAST_STRIDE = INSTR_SLOT_LAST_ADDRESS + 2,
  INSTR_STRIDE_SLOTS = INSTR_SLOT_LAST_STRIDE + 2
};

/* Returns the number of slots that one site has, or 0 if that depends on the site. */
static inline uint32_t instr_slot_count(unsigned kind) {
  switch (kind) {
  case INSTR_PROBE_BRANCH:
  case INSTR_PROBE_SHORT_CIRCUIT:
    return INSTR_CONDITION_SLOTS;
  case INSTR_PROBE_LOOP:
    return INSTR_LOOP_SLOTS;
  case INSTR_PROBE_CALL:
    return INSTR_CALL_SLOTS;
  case INSTR_PROBE_SWITCH:
  case INSTR_PROBE_COMPGOTO:
    return 0;
  case INSTR_DECLARE_FP_BIN:
    return INSTR_FP_BIN_SLOTS;
  case INSTR_DECLARE_STRIDE:
    return INSTR_STRIDE_SLOTS;
  default:
    return 1;
  }
}

/* ---- The tally file; little-endian ---- */

#define INSTR_FILE_IDENT "\177INS"
#define INSTR_FILE_SUFFIX ".instr"
enum { INSTR_FILE_VERSION = 3 };
enum instr_file_form { INSTR_FORM_MERGED = 1, INSTR_FORM_TALLY = 2 };

/* This header is followed by module_count instr_tally_module, then the module tables, then the
 * extents. */
struct instr_tally_header {
  char ident[16]; /* INSTR_FILE_IDENT, padded with zeros. */
  uint32_t version;
  uint32_t form;
  uint64_t build; /* FNV-1a of the instr_tally_module array. */
  uint64_t first_extent;
  /* The end of the last complete extent. A shorter file is truncated, and any further bytes are
   * ignored. */
  uint64_t end;
  uint64_t shard_words;
  uint32_t module_count;
  uint32_t losses; /* See below. Runs change it in place, with atomic instructions. */
};

/* The top bit of `losses` says that some threads or processes had to share counters. The other bits
 * count the processes that hold, or ended with, counts which are in no file. */
#define INSTR_LOSS_SHARED (UINT32_C(1) << 31)

struct instr_tally_module {
  uint64_t table_hash;
  uint64_t table_offset;
  uint64_t first_word; /* The index of the module's first word within a shard. */
  uint32_t table_size;
  uint32_t counter_count;
  uint32_t value_table_count;
  uint32_t target_table_count;
};

enum instr_extent_kind {
  /* The extent is a shard: shard_words words follow its header. */
  INSTR_EXTENT_BLOCK = 0x4b434c42,
  INSTR_EXTENT_NAMES = 0x454d414e, /* `used` bytes of labels follow, end to end. */
  INSTR_EXTENT_SPARES = 0x52415053 /* It starts with a struct instr_spares. */
};

struct instr_extent {
  uint32_t kind;
  uint32_t reserved;
  uint64_t size;     /* The size includes this header. */
  uint64_t used;     /* For a shard, this is its latest stamp, which readers ignore. */
  uint64_t owner[4]; /* Which process counts in the shard; readers ignore it, and the rest. */
  uint32_t parking;  /* Whether its thread is asleep; see runtime/storage/idle_shards.h. */
  uint32_t tenancy;  /* Changes when a thread gets these pages in place of others. */
};

/* Room that is set aside, as a hole in the file, by a process that is about to lose the means to
 * make the file grow. It and its children fill the room through a mapping. */
enum { INSTR_SPARE_LABEL_BYTES = (256 << 10) - 80 };
struct instr_spares {
  struct instr_extent extent; /* `used` shards follow this struct, each with an extent's header. */
  uint64_t shard_size;
  uint64_t label_bytes;                 /* It can exceed the array's size, once that is full. */
  char labels[INSTR_SPARE_LABEL_BYTES]; /* A writer that was killed can leave NULs between them. */
};

#ifdef __cplusplus
}
#endif
#endif
