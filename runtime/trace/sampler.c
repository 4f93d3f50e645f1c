#include "trace/sampler.h"

#include "os/process.h"
#include "os/symbols.h"
#include "os/sys.h"
#include "os/warning.h"

struct sample {
  struct perf_event_header header;
  uint64_t address;
};

enum {
  RING_PAGES = 4,
  RING_SIZE = (1 + RING_PAGES) * PAGE,
  RING_SAMPLES = RING_PAGES * PAGE / sizeof(struct sample),
  MOST_IMAGES = 256,
  /* On x86-64, traced code calls the runtime through a thunk, whose code lies this near to that
   * call. Its neighbours are cold. */
  THUNK_REACH = sizeof(void *) == 8 ? 32 : 0,
  /* The bytes of a function, and of its traced copy, that are taken to precede its first event. */
  SWITCH_SIZE = 64,
  PROLOGUE_SIZE = 128
};

extern const char recording_begin[] __asm__("__start_instr_recording")
    __attribute__((visibility("hidden")));
extern const char recording_end[] __asm__("__stop_instr_recording")
    __attribute__((visibility("hidden")));

static struct {
  uintptr_t begin, end;
} images[MOST_IMAGES];
static atomic_uint image_count;

__attribute__((always_inline)) static inline bool is_in_traced_image(uint64_t address) {
  for (unsigned i = 0; i < image_count; i++)
    if (address >= images[i].begin && address < images[i].end)
      return true;
  return image_count == MOST_IMAGES;
}

void sampler_add_image(const struct instr_site_module *module) {
  struct loaded_object object;
  if (is_in_traced_image((uintptr_t)module) || !object_find(module, &object))
    return;
  images[image_count].begin = object.begin;
  images[image_count].end = object.end;
  image_count++;
}

/* The ring is mapped read-only, so the kernel overwrites old samples and never drops new ones. */
static int map_ring(struct sampler *sampler) {
  struct perf_event_attr event = {.type = PERF_TYPE_SOFTWARE,
                                  .size = PERF_ATTR_SIZE_VER0,
                                  .config = PERF_COUNT_SW_CPU_CLOCK,
                                  .sample_period = INSTR_SAMPLE_PERIOD,
                                  .sample_type = PERF_SAMPLE_IP};
  int fd = (int)SYS(perf_event_open, &event, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
  if (fd == -EACCES) {
    event.exclude_kernel = true;
    fd = (int)SYS(perf_event_open, &event, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
  }
  if (fd < 0)
    return fd;
  long ring = SYS(mmap2, NULL, RING_SIZE, PROT_READ, MAP_SHARED, fd);
  sys_close(fd);
  if (sys_is_error(ring))
    return (int)ring;
  sampler->seen = sampler->held = 0;
  sampler->ring = pointer_to((uintptr_t)ring);
  return 0;
}

void *sampler_start(struct sampler **own) {
  static atomic_bool warned;
  struct sampler *sampler = *own ? *own : sys_map_zeros(NULL, PAGE);
  *own = sampler;
  if (sampler && sampler->ring) {
    SYS(munmap, sampler->ring, RING_SIZE);
    sampler->ring = NULL;
  }
  int error = !sampler ? -ENOMEM : !wipe_on_fork(sampler) ? -EPERM : map_ring(sampler);
  if (error && !atomic_exchange(&warned, true))
    print_warning((const char *[]){"cannot sample a thread (", describe_error(error),
                                   "), so its times are those of INSTR_TRACE_CLOCK=exact; "
                                   "sampling needs what perf does",
                                   NULL});
  return error ? NULL : sampler->ring;
}

void sampler_replace_ring(void *ring) {
  if (ring)
    sys_map_zeros_if_free(ring, RING_SIZE);
}

enum place { IN_TRACING, IN_CALLEE, INSIDE, OUTSIDE, PLACES };

__attribute__((always_inline)) static inline enum place
place_of(uint64_t address, const struct sampler *sampler, const struct event_origin *origin) {
  if ((address >= (uintptr_t)recording_begin && address < (uintptr_t)recording_end) ||
      address - (origin->caller - THUNK_REACH) < 2 * (uint64_t)THUNK_REACH ||
      address - (sampler->last_caller - THUNK_REACH) < 2 * (uint64_t)THUNK_REACH)
    return IN_TRACING;
  if (address - origin->function < SWITCH_SIZE || address - origin->copy < PROLOGUE_SIZE)
    return IN_CALLEE;
  return is_in_traced_image(address) ? INSIDE : OUTSIDE;
}

RECORDING_CODE uint64_t sampler_collect(struct sampler *sampler,
                                        const struct perf_event_mmap_page *ring, uintptr_t seen,
                                        struct event_origin origin) {
  uintptr_t head = ring_head(ring);
  /* A signal handler may have collected them, or forked. */
  if ((intptr_t)(head - seen) < 0 ||
      !__atomic_compare_exchange_n(&sampler->seen, &seen, head, false, __ATOMIC_RELAXED,
                                   __ATOMIC_RELAXED))
    return 0;
  const volatile struct sample *all = (const struct sample *)((const char *)ring + PAGE);
  size_t count = (head - seen) / sizeof *all;
  size_t kept = count < RING_SAMPLES / 2 ? count : RING_SAMPLES / 2;
  size_t found[PLACES] = {0};
  for (size_t i = 1; i <= kept; i++) {
    const volatile struct sample *sample = &all[(head / sizeof *all - i) % RING_SAMPLES];
    if (sample->header.type == PERF_RECORD_SAMPLE && sample->header.size == sizeof *all)
      found[place_of(sample->address, sampler, &origin)]++;
  }
  /* The latest samples stand for those that have been overwritten. */
  size_t lost = count - kept;
  size_t lost_outside =
      lost ? lost / kept * found[OUTSIDE] + lost % kept * found[OUTSIDE] / kept : 0;
  uint64_t outside = found[OUTSIDE] + lost_outside;
  uint64_t inside = found[INSIDE] + lost - lost_outside +
                    __atomic_exchange_n(&sampler->held, found[IN_CALLEE], __ATOMIC_RELAXED);
  return inside || outside ? INSTR_SAMPLED | outside << INSTR_SAMPLE_BITS | inside : 0;
}
