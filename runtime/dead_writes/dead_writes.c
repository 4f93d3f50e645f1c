/* What dead writes and repeats share: modules, threads, the calling-context tree and the effects of
 * library calls. */
#include "core/fork.h"
#include "core/start.h"
#include "dead_writes/caches.h"
#include "dead_writes/records.h"
#include "dead_writes/repeats.h"
#include "dead_writes/shadow.h"
#include "os/strings.h"
#include "storage/run_file.h"

#include <pthread.h>

/* A context is a site within a node of the calling-context tree. Code that has no node uses the
 * numbers below FIRST_CONTEXT, which readers ignore. */
enum { NO_NODE = 2, FIRST_CONTEXT = 1 << 22 };

enum { MAX_THREADS = 1 << 20 };

static struct {
  bool started;
  bool working;
  uint32_t analyses; /* Those of all the modules. */
  atomic_uint site_count;
  atomic_uint context_count;
  atomic_uint thread_count;
  atomic_int unseen_threads;       /* Started, but not yet met in instrumented code. */
  atomic_uintptr_t unseen_routine; /* The last one's. */
  atomic_bool streams_borrow;
  uint32_t thread_records[MAX_THREADS]; /* The number of the record with each thread's state. */
} dead;

/* For code that runs before its module is registered, or after a failure. It has no shadow. */
static struct instr_dead_thread *idle_thread(void) {
  static struct instr_dead_thread idle;
  static uint32_t *no_region;
  idle.regions = (uintptr_t)&no_region;
  for (int i = 0; i < INSTR_REPEAT_ANALYSES; i++)
    idle.repeats[i].regions = idle.regions;
  caches_describe(&idle, false);
  return &idle;
}

static uint32_t records_for(uint64_t size) {
  return (uint32_t)((size + sizeof(struct instr_dead_record) - 1) /
                    sizeof(struct instr_dead_record));
}

/* ---- What concerns every analysis ---- */

static bool finds_repeats(void) {
  return dead.analyses % (1U << INSTR_REPEAT_ANALYSES);
}

static void describe_shadows(struct instr_dead_thread *thread) {
  caches_describe(thread, finds_repeats());
  shadow_describe(thread);
  repeats_describe(thread);
}

/* A new epoch takes a locked instruction, which repeats can do without. */
static void forget_writes(void) {
  if (dead.analyses & 1U << INSTR_DEAD_WRITES)
    shadow_forget();
}

/* Forgets the accesses to memory that changes hands. `object` is its new one's context, or 0. */
static inline void renew_shadows(uintptr_t address, size_t size, uint32_t object) {
  if (dead.analyses & 1U << INSTR_DEAD_WRITES)
    shadow_read(address, size);
  if (finds_repeats())
    repeats_renew(address, size, object);
}

static void add_object(uintptr_t address, size_t size, uint32_t context) {
  shadow_add_object(address, size, context);
  renew_shadows(address, size, context & ~SHARED_OBJECT);
}

static void remove_object(uintptr_t address) {
  size_t size = shadow_remove_object(address);
  if (size >= RELEASED_OBJECT)
    repeats_release(address, address + size);
}

/* ---- Contexts ---- */

/* Returns the handle of an ancestor node for the same function, or 0. A recursive call reuses that
 * node, which bounds the depth of the tree. */
static uint64_t ancestor_handle(uint32_t node, uint32_t site) {
  for (; node; node = dead_records.all[node].key[2])
    if (dead_records.all[node].key[1] == site)
      return dead_records.all[node].value;
  return 0;
}

__attribute__((noinline)) static uint64_t add_node(struct record_key key, uint32_t site_count) {
  struct instr_dead_record *node = records_allocate(1);
  if (!node)
    return NO_NODE;
  node->value = ancestor_handle(key.c, key.b);
  if (!node->value) {
    uint32_t first =
        FIRST_CONTEXT + atomic_fetch_add(&dead.context_count, site_count + site_count % 2);
    if (first + site_count >= SHARED_OBJECT) {
      records_give_up(-EOVERFLOW);
      return NO_NODE;
    }
    node->value = (uint64_t)(node - dead_records.all) << 32 | first;
  }
  record_set_key(node, key);
  return records_publish(node)->value;
}

static inline struct record_key node_key(uint64_t caller, const struct instr_site_module *module,
                                         uint32_t site) {
  return (struct record_key){INSTR_DEAD_NODE, (uint32_t)caller, (uint32_t)module->first_site + site,
                             (uint32_t)(caller >> 32)};
}

static uint64_t handle_for(uint64_t caller, const struct instr_site_module *module, uint32_t site) {
  struct record_key key = node_key(caller, module, site);
  const struct instr_dead_record *node = records_find(key);
  return node ? node->value : add_node(key, instr_sites(module->table)[site].size);
}

/* ---- Threads ---- */

/* glibc keeps a thread's variables between its stack and its thread pointer, and reuses all that
 * memory for a later thread. The earlier thread's accesses to it are forgotten. */
static void forget_last_occupant(void) {
  enum { LARGEST_STORAGE = 1 << 28 };
  uintptr_t stack = (uintptr_t)__builtin_frame_address(0);
  if (arch_thread_pointer() - stack < LARGEST_STORAGE)
    renew_shadows(stack, arch_thread_pointer() - stack, 0);
}

/* A new thread counts as unseen while its start routine might be uninstrumented. Entering that
 * routine shows that it is not. */
static void meet_thread(uintptr_t function) {
  int count = dead.unseen_threads;
  while (function == dead.unseen_routine && count > 0)
    if (atomic_compare_exchange_weak(&dead.unseen_threads, &count, count - 1))
      return;
}

static struct instr_dead_thread *add_thread(struct record_key key, uintptr_t function) {
  /* The unused records on either side keep other threads' data off its cache lines. */
  uint32_t size = records_for(sizeof(struct instr_dead_thread)) + 1;
  struct instr_dead_record *record = records_allocate(1 + size);
  if (!record)
    return idle_thread();
  record->value = size;
  record_set_key(record, key);
  struct instr_dead_thread *thread = (struct instr_dead_thread *)(record + 1);
  uint32_t number = atomic_fetch_add(&dead.thread_count, 1);
  dead.thread_records[number % MAX_THREADS] = (uint32_t)(record + 1 - dead_records.all);
  thread->lane = number < INSTR_OWN_LANES ? number : INSTR_OWN_LANES + number % INSTR_OWN_LANES;
  thread->attached = true;
  describe_shadows(thread);
  forget_last_occupant();
  /* This makes the first function look like an expected callee, since the start of a thread is no
   * reason to forget the pending writes. */
  thread->callee = function | INSTR_FOREIGN;
  meet_thread(function);
  return (struct instr_dead_thread *)(records_publish(record) + 1);
}

/* Running functions keep pointers to their threads' states, and follow the addresses in those. */
static void prepare_replacement(void *zeros) {
  struct instr_dead_record *records = zeros;
  records_give_up(-EIO);
  for (uint32_t i = 0; i < dead.thread_count && i < MAX_THREADS; i++)
    if (dead.thread_records[i])
      describe_shadows((struct instr_dead_thread *)&records[dead.thread_records[i]]);
}

__attribute__((noinline)) static struct instr_dead_thread *
attach(const struct instr_site_module *module, uintptr_t function) {
  if (!module->first_site)
    return idle_thread();
  uint64_t pointer = arch_thread_pointer();
  struct record_key key = {INSTR_DEAD_THREAD, (uint32_t)SYS(gettid), (uint32_t)pointer,
                           (uint32_t)(pointer >> 32)};
  struct instr_dead_record *record = records_find(key);
  return record ? (struct instr_dead_thread *)(record + 1) : add_thread(key, function);
}

/* Returns the handle of the function's node. If the caller was not instrumented, it may have read
 * anything, so all pending writes are forgotten. Leaves in `callee` the value that the function
 * must store there when it returns. An expected call whose node is in the cache does not come here.
 */
EXPORT uint64_t __instr_dead_enter(struct instr_dead_thread **own,
                                   const struct instr_site_module *module, uint32_t site,
                                   uintptr_t function) {
  struct instr_dead_thread *thread = *own;
  if (!thread || !thread->attached || !module->first_site) {
    thread = *own = attach(module, function);
    if (!thread->attached) {
      forget_writes();
      return NO_NODE;
    }
  }
  /* A module that was loaded after the thread began may have brought another analysis. */
  if (thread->analyses != dead.analyses) {
    thread->analyses = dead.analyses;
    describe_shadows(thread);
  }
  uint64_t foreign = thread->callee ^ function;
  if (foreign << 1) {
    forget_writes();
    foreign = INSTR_FOREIGN;
  }
  thread->callee = foreign;
  uint64_t caller = thread->caller;
  uint64_t handle = handle_for(caller, module, site);
  cache_node(thread, instr_slot_shift(site),
             (uint64_t)(module->first_site + site) << 32 | (uint32_t)caller, handle);
  return handle;
}

EXPORT void __instr_dead_forget(void) {
  forget_writes();
}

EXPORT void __instr_dead_local(uintptr_t address, size_t size, uint32_t context) {
  if (dead.working)
    add_object(address, size, context);
}

/* Starts the life of a variable whose address never escapes, which needs no name. */
EXPORT void __instr_dead_private(uintptr_t address, size_t size) {
  if (dead.working)
    renew_shadows(address, size, 0);
}

/* ---- Library calls ---- */

/* Returns the size of a string, including its NUL if that is within the limit. */
static size_t string_size(uintptr_t address, size_t limit) {
  const volatile char *string = pointer_to(address);
  size_t size = 0;
  while (size < limit && string[size])
    size++;
  return size + (size < limit);
}

/* Returns how many bytes strtod and the like may have read. It may be too many, but stops at a
 * separator. */
static size_t number_size(uintptr_t address) {
  const unsigned char *text = pointer_to(address);
  size_t size = 0;
  while (text[size] && text[size] <= ' ')
    size++;
  while (text[size] > ' ' && text[size] != ',' && text[size] != ';')
    size++;
  /* A comma is the decimal point in some locales. */
  if (text[size] == ',')
    for (size++; text[size] >= '+' && text[size] != ',' && text[size] != ';';)
      size++;
  return size + 1;
}

static void read_compared(uintptr_t left, uintptr_t right, size_t limit) {
  const char *a = pointer_to(left);
  const char *b = pointer_to(right);
  size_t size = 0;
  while (size < limit && a[size] && a[size] == b[size])
    size++;
  size += size < limit;
  shadow_read(left, size);
  shadow_read(right, size);
}

static size_t searched_size(uintptr_t start, uintptr_t found, size_t limit) {
  if (found)
    return found - start + 1;
  return limit == SIZE_MAX ? string_size(start, limit) : limit;
}

static void apply_write(struct instr_dead_thread *thread, uintptr_t address, size_t size,
                        uint32_t context) {
  if (dead.analyses & 1U << INSTR_DEAD_WRITES)
    shadow_write(thread, address, size, context);
  repeats_write(thread, address, size, context);
}

static void apply_access(struct instr_dead_thread *thread, enum instr_effect effect,
                         uint32_t context, uintptr_t x, uintptr_t y, uintptr_t z) {
  switch (effect) {
  case INSTR_EFFECT_READ:
    shadow_read(x, y <= PTRDIFF_MAX ? y : 0);
    break;
  case INSTR_EFFECT_WRITE:
    apply_write(thread, x, y <= PTRDIFF_MAX ? y : 0, context);
    break;
  case INSTR_EFFECT_READ_STRING:
    shadow_read(x, string_size(x, y));
    break;
  case INSTR_EFFECT_WRITE_STRING:
    apply_write(thread, x, string_size(x, y), context);
    break;
  case INSTR_EFFECT_READ_NUMBER:
    shadow_read(x, number_size(x));
    break;
  case INSTR_EFFECT_COMPARE:
    read_compared(x, y, z);
    break;
  case INSTR_EFFECT_SEARCH:
    shadow_read(x, searched_size(x, y, z));
    break;
  case INSTR_EFFECT_SPAWN:
    dead.unseen_routine = x;
    dead.unseen_threads++;
    break;
  case INSTR_EFFECT_STREAM:
  case INSTR_EFFECT_WAIT:
    if (dead.unseen_threads > 0 || (effect == INSTR_EFFECT_STREAM && dead.streams_borrow))
      forget_writes();
    break;
  default:
    break;
  }
}

EXPORT void __instr_dead_effect(struct instr_dead_thread *thread, enum instr_effect effect,
                                uint32_t context, uintptr_t x, uintptr_t y, uintptr_t z) {
  if (!thread->attached || !x)
    return;
  if (effect == INSTR_EFFECT_FREE)
    remove_object(x);
  else if (effect == INSTR_EFFECT_ALLOCATE)
    add_object(x, y, context);
  else if (effect == INSTR_EFFECT_MAP && pointer_to(x) != MAP_FAILED)
    add_object(x, y, z & MAP_SHARED ? context | SHARED_OBJECT : context);
  else if (effect == INSTR_EFFECT_ALLOCATE_AT && !z && *(const uintptr_t *)pointer_to(x))
    add_object(*(const uintptr_t *)pointer_to(x), y, context);
  else if (effect == INSTR_EFFECT_DUPLICATE)
    add_object(x, string_size(x, SIZE_MAX), context);
  else if (effect == INSTR_EFFECT_LEND)
    dead.streams_borrow = true;
  else if (thread->callee ||
           effect == INSTR_EFFECT_WAIT) /* If `callee` is 0, an instrumented version has run. */
    apply_access(thread, effect, context, x, y, z);
}

/* ---- Modules ---- */

static bool add_module(const struct instr_site_module *module, uint32_t first_site) {
  char image[PATH_MAX];
  struct text path = text_start(image, sizeof image);
  uint64_t signals = runtime_lock();
  text_add(&path, image_path(module));
  process_unlock(signals);

  size_t table_size = (size_t)instr_site_table_size(module->table);
  size_t size = table_size + path.size + 1;
  struct instr_dead_record *record = records_allocate(1 + records_for(size));
  if (!record)
    return false;
  record->value = records_for(size);
  record_set_key(record, (struct record_key){INSTR_DEAD_MODULE, first_site, 0, 0});
  bytes_copy(record + 1, module->table, table_size);
  bytes_copy((char *)(record + 1) + table_size, image, path.size + 1);
  /* The reader passes over a table that was not finished. */
  __atomic_store_n(&record->key[1], (uint32_t)size, __ATOMIC_RELEASE);
  return true;
}

EXPORT void __instr_dead_register(struct instr_site_module *module) {
  int saved_errno = errno;
  runtime_start();
  uint64_t signals = runtime_lock();
  bool first = !dead.started;
  if (first)
    dead.working = records_start(module, prepare_replacement) && caches_start() && shadow_start();
  dead.started = true;
  bool working = dead.working && repeats_start(instr_analyses_of(module->table));
  if (working)
    dead.analyses |= instr_analyses_of(module->table);
  process_unlock(signals);
  if (first && dead.working && pthread_atfork(NULL, NULL, records_leave_parent) != 0)
    records_give_up(-ENOMEM);

  uint32_t first_site = 1 + atomic_fetch_add(&dead.site_count, module->table->site_count);
  if (working && add_module(module, first_site)) {
    module->first_site = first_site;
    uint32_t context = (uint32_t)handle_for(0, module, 0);
    for (const struct instr_global *global = module->globals; global->address; global++)
      add_object(global->address, global->size, context + (uint32_t)global->site);
  }
  errno = saved_errno;
}
