/* Reads dead writes or repeats, and sums them by call paths and object over all threads and runs.
 */
#include "support/count.h"
#include "trace/runs.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct instr_dead_record record;

typedef struct {
  fb_dead_writes results; /* It comes first, so that its address is that of the whole struct. */
  enum instr_analysis analysis;
  fb_run_options options;
  fb_path_pool paths;
  fb_buffer threads;
  fb_buffer pairs;
} reader;

typedef struct {
  uint32_t first_site;
  const struct instr_site_table *table;
  const char *image;
} module;

typedef struct {
  uint32_t first_context;
  uint32_t caller;
  uint32_t entry; /* The process-wide number of the entry site. */
  const module *owner;
  const fb_call_frame *path; /* The path of the call that led to this node. */
} node;

/* The state of reading one file. */
typedef struct {
  reader *all; /* This is NULL while the file is only being surveyed. */
  uint32_t process;
  fb_buffer bytes;
  fb_buffer modules;
  fb_buffer nodes;
  fb_buffer pairs;
  fb_buffer threads;                    /* The records that start them. */
  uint64_t slot_bytes[INSTR_OWN_LANES]; /* What each lane has yet to add to its total. */
  bool exhausted;
} run;

typedef struct {
  const struct instr_site_table *table;
  const struct instr_site *site; /* This is NULL if the context refers to no site. */
  const fb_call_frame *callers;
} context;

/* ---- Records ---- */

static fb_problem add_module(run *file, const record *head) {
  const struct instr_site_table *table = (const struct instr_site_table *)(head + 1);
  if (!head->key[1])
    return NULL;
  size_t room = head->value * sizeof *head;
  fb_problem problem = fb_check_site_table(table, room);
  if (problem)
    return problem;
  module added = {head->key[0], table, ""};
  if (head->key[1] > instr_site_table_size(table)) {
    if (head->key[1] > room || ((const char *)table)[head->key[1] - 1])
      return "an image has no name";
    added.image = instr_site_text(table) + table->text_size;
  }
  fb_put_bytes(&file->modules, &added, sizeof added);
  return NULL;
}

static void add_thread(run *file, const record *head) {
  static const uint64_t sizes[FB_WRITE_SIZES] = {1, 2, 4, 8, 10, 16};
  struct instr_dead_thread state = {0};
  size_t size = head->value * sizeof *head;
  memcpy(&state, head + 1, size < sizeof state ? size : sizeof state);
  const uint64_t *counts = state.writes;
  fb_thread_writes thread = {.process = file->process,
                             .thread = head->key[0],
                             .large_writes = counts[INSTR_LARGE_WRITES],
                             .large_bytes = counts[INSTR_LARGE_BYTES],
                             .bytes_written = counts[INSTR_LARGE_BYTES]};
  for (int i = 0; i < FB_WRITE_SIZES; i++) {
    thread.writes[i] = counts[i];
    thread.bytes_written += counts[i] * sizes[i];
  }
  if (file->all->analysis != INSTR_DEAD_WRITES)
    thread = (fb_thread_writes){
        .process = thread.process,
        .thread = thread.thread,
        .bytes_written =
            state.repeats[file->all->analysis].bytes +
            (state.attached && state.lane < INSTR_OWN_LANES ? file->slot_bytes[state.lane] : 0)};
  if (thread.bytes_written)
    fb_put_bytes(&file->all->threads, &thread, sizeof thread);
}

static fb_problem list_thread(run *file, const record *head) {
  if (head->value * sizeof *head < offsetof(struct instr_dead_thread, analyses))
    return "a thread's counts are cut short";
  fb_put_bytes(&file->threads, (const void *)&head, sizeof(const record *));
  return NULL;
}

static bool is_wanted_access(const run *file, uint32_t cell) {
  return file->all && file->all->analysis != INSTR_DEAD_WRITES &&
         cell & instr_access_bit(file->all->analysis);
}

/* Adds a step in the form of a pair, if it belongs to the analysis that is being read. */
static fb_problem add_step(run *file, uint32_t found, uint32_t left, uint64_t bytes) {
  if (!bytes || !is_wanted_access(file, found))
    return NULL;
  const record *records = (const record *)file->bytes.bytes;
  uint32_t before = instr_accessor_of(found);
  uint32_t after = instr_accessor_of(left);
  size_t count = file->bytes.size / sizeof *records;
  if (before >= count || after >= count)
    return fb_cut_short;
  record pair = {.key = {records[before].key[0], records[after].key[0], records[after].key[1]},
                 .value = bytes};
  fb_put_bytes(&file->pairs, &pair, sizeof pair);
  return NULL;
}

static fb_problem add_cached_steps(run *file, const record *head) {
  const struct instr_step_slot *slot = (const struct instr_step_slot *)(head + 1);
  const struct instr_step_slot *end = (const struct instr_step_slot *)(head + 1 + head->value);
  fb_problem problem = NULL;
  for (; slot < end && !problem; slot++) {
    if (is_wanted_access(file, slot->after))
      file->slot_bytes[(head->tag >> INSTR_LANE_SHIFT) % INSTR_OWN_LANES] +=
          instr_slot_bytes(slot->after, slot->counts);
    problem = add_step(file, instr_cell_in_key(slot->key), slot->after,
                       instr_slot_same_bytes(slot->after, slot->counts));
  }
  return problem;
}

static fb_problem list_records(run *file) {
  const record *records = (const record *)file->bytes.bytes;
  size_t count = file->bytes.size / sizeof *records;
  fb_problem problem = file->bytes.size % sizeof *records ? fb_cut_short : NULL;
  for (size_t i = 1; i < count && !problem; i++) {
    const record *next = &records[i];
    uint32_t kind = next->tag & INSTR_KIND_MASK;
    if (kind == INSTR_DEAD_MODULE || kind == INSTR_DEAD_THREAD || kind == INSTR_STEP_CACHE) {
      if (next->value >= count - i)
        return fb_cut_short;
      problem = kind == INSTR_DEAD_MODULE   ? add_module(file, next)
                : kind == INSTR_DEAD_THREAD ? list_thread(file, next)
                                            : add_cached_steps(file, next);
      i += next->value;
    } else if (kind == INSTR_DEAD_NODE && next->value >> 32 == i) {
      fb_put_bytes(&file->nodes, &(node){(uint32_t)next->value, next->key[0], next->key[1], 0, 0},
                   sizeof(node));
    } else if (kind == INSTR_DEAD_PAIR) {
      if (file->all && file->all->analysis == INSTR_DEAD_WRITES && next->value)
        fb_put_bytes(&file->pairs, next, sizeof *next);
    } else if (kind == INSTR_STEP) {
      problem = add_step(file, next->key[0], next->key[1], next->value);
    } else if (kind > INSTR_STEP_CACHE) {
      problem = "a record is of no known kind";
    }
  }
  return file->modules.failed || file->nodes.failed || file->pairs.failed || file->threads.failed
             ? fb_no_memory
             : problem;
}

/* ---- Contexts ---- */

static context find_context(const run *file, uint32_t number) {
  const node *holder = fb_find_range(&file->nodes, sizeof *holder, number);
  if (!holder || !holder->owner)
    return (context){0};
  const struct instr_site_table *table = holder->owner->table;
  uint32_t entry = holder->entry - holder->owner->first_site;
  uint32_t step = number - holder->first_context;
  if (step >= instr_sites(table)[entry].size || step >= table->site_count - entry)
    return (context){0};
  return (context){table, &instr_sites(table)[entry + step], holder->path};
}

static const fb_call_frame *path_of(run *file, context place) {
  if (!place.site)
    return NULL;
  const fb_call_frame *path =
      fb_intern_path(&file->all->paths, place.table, place.site->frame, place.callers);
  if (path && place.site->kind <= INSTR_SITE_WRITE)
    path = fb_intern_access(&file->all->paths, place.table, place.site, path);
  file->exhausted |= !path;
  return path;
}

/* A node's contexts are numbered after its caller's, so one pass resolves them all. */
static void resolve_nodes(run *file) {
  fb_sort_ranges(&file->modules, sizeof(module));
  fb_sort_ranges(&file->nodes, sizeof(node));
  node *nodes = (node *)file->nodes.bytes;
  for (size_t i = 0; i < file->nodes.size / sizeof *nodes; i++) {
    const module *owner = fb_find_range(&file->modules, sizeof *owner, nodes[i].entry);
    nodes[i].path = path_of(file, find_context(file, nodes[i].caller));
    if (owner && nodes[i].entry - owner->first_site < owner->table->site_count)
      nodes[i].owner = owner;
  }
}

/* The compiler may have known which variable is written. Otherwise the runtime has identified the
 * object by its address. */
static void name_object(run *file, const record *source, fb_dead_pair *pair) {
  context object = find_context(file, source->key[2]);
  for (int side = 0; side < 2; side++) {
    context write = find_context(file, source->key[side]);
    if (write.site && write.site->base)
      object = (context){write.table, &instr_sites(write.table)[write.site->base - 1], NULL};
  }
  pair->object = fb_no_text;
  if (!object.site)
    return;
  if (object.site->kind == INSTR_SITE_CALL) {
    pair->object_kind = FB_OBJECT_HEAP;
    pair->allocation = path_of(file, object);
    return;
  }
  pair->object_kind = object.site->kind == INSTR_SITE_GLOBAL ? FB_OBJECT_GLOBAL : FB_OBJECT_LOCAL;
  pair->object =
      fb_intern(&file->all->paths.strings, instr_site_text(object.table) +
                                               instr_frames(object.table)[object.site->frame].name);
  file->exhausted |= !pair->object;
}

/* ---- Sums ---- */

static int by_identity(const void *left_item, const void *right_item) {
  const fb_dead_pair *left = left_item;
  const fb_dead_pair *right = right_item;
  uintptr_t sides[2][5] = {{(uintptr_t)left->dead, (uintptr_t)left->killing, left->object_kind,
                            (uintptr_t)left->object, (uintptr_t)left->allocation},
                           {(uintptr_t)right->dead, (uintptr_t)right->killing, right->object_kind,
                            (uintptr_t)right->object, (uintptr_t)right->allocation}};
  return memcmp(sides[0], sides[1], sizeof sides[0]);
}

static void sum_pairs(fb_buffer *buffer) {
  fb_dead_pair *pairs = (fb_dead_pair *)buffer->bytes;
  size_t count = buffer->size / sizeof *pairs;
  size_t kept = 0;
  if (count)
    qsort(pairs, count, sizeof *pairs, by_identity);
  for (size_t i = 0; i < count; i++)
    if (kept && by_identity(&pairs[kept - 1], &pairs[i]) == 0)
      pairs[kept - 1].bytes = fb_add_counts(pairs[kept - 1].bytes, pairs[i].bytes);
    else
      pairs[kept++] = pairs[i];
  buffer->size = kept * sizeof *pairs;
}

static fb_problem add_pairs(run *file) {
  fb_buffer *pairs = &file->all->pairs;
  size_t old_capacity = pairs->capacity;
  const record *sources = (const record *)file->pairs.bytes;
  for (size_t i = 0; i < file->pairs.size / sizeof *sources; i++) {
    fb_dead_pair pair = {.bytes = sources[i].value,
                         .dead = path_of(file, find_context(file, sources[i].key[0])),
                         .killing = path_of(file, find_context(file, sources[i].key[1]))};
    name_object(file, &sources[i], &pair);
    fb_put_bytes(pairs, &pair, sizeof pair);
  }
  if (file->exhausted || pairs->failed || file->all->threads.failed)
    return fb_no_memory;
  /* Runs mostly repeat each other's pairs, so merging duplicates here keeps memory in proportion to
   * the distinct pairs. */
  if (old_capacity && pairs->capacity > old_capacity)
    sum_pairs(pairs);
  return NULL;
}

/* ---- Files ---- */

static fb_problem load_run(run *file, int descriptor) {
  uint64_t size = 0;
  fb_problem problem = fb_file_size(descriptor, &size);
  if (!problem)
    problem = fb_file_read_buffer(descriptor, 0, size, &file->bytes);
  return problem ? problem : list_records(file);
}

static void free_run(run *file) {
  fb_buffer_free(&file->bytes);
  fb_buffer_free(&file->modules);
  fb_buffer_free(&file->nodes);
  fb_buffer_free(&file->pairs);
  fb_buffer_free(&file->threads);
}

static fb_problem survey_run(int descriptor, fb_run *listed) {
  run file = {0};
  fb_problem problem = load_run(&file, descriptor);
  const module *modules = (const module *)file.modules.bytes;
  for (size_t i = 0; !problem && i < file.modules.size / sizeof *modules; i++) {
    fb_run_add_module(listed, modules[i].table, modules[i].image);
    listed->analyses |= instr_analyses_of(modules[i].table);
  }
  /* A run that ended before it had registered a module is empty for every analysis. */
  if (!problem && !listed->analyses)
    listed->analyses = UINT32_MAX;
  free_run(&file);
  return problem;
}

#define RUN_KIND(analysis, findings, option)                                                       \
  [analysis] = {INSTR_DEAD_IDENT,                                                                  \
                INSTR_DEAD_SUFFIX,                                                                 \
                "not a file of " findings,                                                         \
                "the folder holds no " findings "; build with collect=" option,                    \
                survey_run,                                                                        \
                1U << (analysis)}

static const fb_run_kind run_kinds[] = {
    RUN_KIND(INSTR_SILENT_STORES, "silent stores", "silent-stores"),
    RUN_KIND(INSTR_REDUNDANT_LOADS, "redundant loads", "redundant-loads"),
    RUN_KIND(INSTR_DEAD_WRITES, "dead writes", "dead-writes")};

/* Code that looks only for repeats passes for instrumented, yet does not tell of its reads. */
static bool hides_reads(const run *file) {
  const module *modules = (const module *)file->modules.bytes;
  for (size_t i = 0; i < file->modules.size / sizeof *modules; i++)
    if (!(instr_analyses_of(modules[i].table) & 1U << INSTR_DEAD_WRITES))
      return true;
  return false;
}

static fb_status read_run(reader *all, const fb_run *listed, fb_error *error) {
  int descriptor = -1;
  fb_problem problem = fb_file_open(listed->path, &descriptor);
  if (problem)
    return fb_report(error, listed->path, problem);
  run file = {.all = all, .process = listed->header.process};
  problem = load_run(&file, descriptor);
  close(descriptor);
  if (!problem && all->analysis == INSTR_DEAD_WRITES && hides_reads(&file)) {
    free_run(&file);
    fb_describe(error, listed->path,
                "part of the program collects silent-stores or redundant-loads without "
                "dead-writes; build all of it with the same collect=");
    return FB_ERR_FORMAT;
  }
  if (!problem) {
    const record *const *threads = (const record *const *)file.threads.bytes;
    for (size_t i = 0; i < file.threads.size / sizeof(const record *); i++)
      add_thread(&file, threads[i]);
    resolve_nodes(&file);
    problem = add_pairs(&file);
  }
  if (!problem && listed->header.flags & INSTR_RUN_CUT)
    fb_warn_of_run(&all->options, listed->path,
                   "the run lacked the space to note all that it found");
  free_run(&file);
  return fb_report(error, listed->path, problem);
}

/* ---- Results ---- */

static int compare_paths(const fb_call_frame *left, const fb_call_frame *right) {
  for (; left && right && left != right; left = left->caller, right = right->caller) {
    int order = fb_compare_text(left->file, right->file);
    if (!order)
      order = fb_compare_numbers(left->line, right->line);
    if (!order)
      order = fb_compare_numbers(left->column, right->column);
    if (!order)
      order = fb_compare_text(left->field, right->field);
    if (!order)
      order = fb_compare_numbers(left->occurrence, right->occurrence);
    if (order || (order = fb_compare_text(left->function, right->function)))
      return order;
  }
  return (left != NULL) - (right != NULL);
}

static int largest_first(const void *left_item, const void *right_item) {
  const fb_dead_pair *left = left_item;
  const fb_dead_pair *right = right_item;
  int order = fb_compare_numbers(right->bytes, left->bytes);
  if (!order)
    order = compare_paths(left->dead, right->dead);
  if (!order)
    order = compare_paths(left->killing, right->killing);
  if (!order)
    order = fb_compare_text(left->object, right->object);
  return order ? order : compare_paths(left->allocation, right->allocation);
}

static void finish(reader *all) {
  sum_pairs(&all->pairs);
  fb_dead_writes *results = &all->results;
  results->threads = (const fb_thread_writes *)all->threads.bytes;
  results->thread_count = all->threads.size / sizeof *results->threads;
  results->pairs = (const fb_dead_pair *)all->pairs.bytes;
  results->pair_count = all->pairs.size / sizeof *results->pairs;
  if (results->pair_count)
    qsort(all->pairs.bytes, results->pair_count, sizeof *results->pairs, largest_first);
  for (size_t i = 0; i < results->thread_count; i++)
    results->bytes_written =
        fb_add_counts(results->bytes_written, results->threads[i].bytes_written);
  for (size_t i = 0; i < results->pair_count; i++)
    results->dead_bytes = fb_add_counts(results->dead_bytes, results->pairs[i].bytes);
}

static fb_status open_results(enum instr_analysis analysis, const char *const *paths,
                              size_t path_count, const fb_run_options *options,
                              const fb_dead_writes **out, fb_error *error) {
  *out = NULL;
  reader *all = calloc(1, sizeof *all);
  if (!all)
    return fb_report(error, path_count ? paths[0] : "", fb_no_memory);
  all->analysis = analysis;
  all->options = fb_complete_options(options);
  fb_run_list list = {0};
  fb_status status =
      fb_list_runs(&run_kinds[analysis], paths, path_count, &all->options, &list, error);
  for (size_t i = 0; i < fb_run_count(&list) && status == FB_OK; i++)
    status = read_run(all, fb_run_at(&list, i), error);
  fb_run_list_free(&list);
  if (status != FB_OK) {
    fb_dead_writes_close(&all->results);
    return status;
  }
  finish(all);
  *out = &all->results;
  return FB_OK;
}

fb_status fb_dead_writes_open(const char *const *paths, size_t path_count,
                              const fb_run_options *options, const fb_dead_writes **out,
                              fb_error *error) {
  return open_results(INSTR_DEAD_WRITES, paths, path_count, options, out, error);
}

fb_status fb_silent_stores_open(const char *const *paths, size_t path_count,
                                const fb_run_options *options, const fb_dead_writes **out,
                                fb_error *error) {
  return open_results(INSTR_SILENT_STORES, paths, path_count, options, out, error);
}

fb_status fb_redundant_loads_open(const char *const *paths, size_t path_count,
                                  const fb_run_options *options, const fb_dead_writes **out,
                                  fb_error *error) {
  return open_results(INSTR_REDUNDANT_LOADS, paths, path_count, options, out, error);
}

void fb_dead_writes_close(const fb_dead_writes *results) {
  reader *all = (reader *)results;
  if (!all)
    return;
  fb_path_pool_free(&all->paths);
  fb_buffer_free(&all->threads);
  fb_buffer_free(&all->pairs);
  free(all);
}
