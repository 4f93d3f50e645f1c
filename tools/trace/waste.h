/* Dead writes, silent stores and redundant loads are three kinds of waste, each found as pairs of
 * accesses. This says how the kinds differ, and sorts pairs into groups. */
#ifndef INSTR_TRACE_WASTE_H
#define INSTR_TRACE_WASTE_H

#include <instr/trace.h>

typedef struct {
  const char *title;
  const char *verb;      /* What was done to the bytes: "written" or "read". */
  const char *adjective; /* What the wasted ones are, such as "dead". */
  const char *roles[2];  /* What the earlier and the later access of a pair are called. */
  struct {
    const char *kind, *total, *wasted, *share;
  } keys;         /* Its names in JSON. */
  bool is_repeat; /* The later access is the wasted one. */
  fb_status (*open)(const char *const *paths, size_t path_count, const fb_run_options *options,
                    const fb_dead_writes **out, fb_error *error);
} waste_kind;

enum { DEAD_WRITES, SILENT_STORES, REDUNDANT_LOADS, WASTE_KINDS };
extern const waste_kind waste_kinds[WASTE_KINDS];

/* Never NULL: an access whose context was lost gets a frame without a position. */
const fb_call_frame *wasted_access(const waste_kind *kind, const fb_dead_pair *pair);

/* The first frame outside the allocation wrappers, or NULL if the object is not on the heap. */
const fb_call_frame *allocating_frame(const fb_dead_pair *pair);

/* A variable's name, or a heap block's call path. The caller frees it. */
char *object_name(const fb_dead_pair *pair);

extern const char *const object_kind_names[];
extern const char *const size_names[FB_WRITE_SIZES];

/* Groups share one array of pairs, which splitting reorders. */
typedef struct {
  const fb_dead_pair **pairs;
  size_t count;
  uint64_t bytes;
  const fb_dead_pair *largest;
} pair_group;

typedef struct {
  pair_group *groups; /* The largest comes first. The caller frees them. */
  size_t count;
} group_list;

typedef enum {
  BY_LINE,   /* Of the wasted access. */
  BY_ACCESS, /* Its line, column and field. */
  BY_FIELD,  /* Its function and field, which an edit leaves alone. */
  BY_PATHS   /* Both accesses and the object, with `depth` frames of each path. */
} grouping;

/* The caller frees `pairs`. */
pair_group all_pairs(const fb_dead_writes *results);
group_list split_group(const waste_kind *kind, pair_group whole, grouping rule, size_t depth);

/* The order of BY_FIELD. The accesses may be from different results. */
int compare_fields(const fb_call_frame *left, const fb_call_frame *right);

#endif
