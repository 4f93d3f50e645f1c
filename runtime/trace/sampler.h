/* Samples of where a thread spends its processor time, from the kernel's cpu-clock event.
 *
 * The kernel writes each sample's address to a ring that the thread has mapped, and the thread
 * looks there at its next event. No signal is sent, and no descriptor stays open. */
#ifndef INSTR_RUNTIME_TRACE_SAMPLER_H
#define INSTR_RUNTIME_TRACE_SAMPLER_H

#include "abi/trace_abi.h"

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stddef.h>

/* Samples in the functions of this section are left out, as time spent on tracing. */
#define RECORDING_CODE __attribute__((section("instr_recording")))

/* It has a page to itself, which a forked child finds zeroed, since the child inherits no ring. */
struct sampler {
  struct perf_event_mmap_page *volatile ring; /* NULL if there is none. */
  uintptr_t seen; /* The samples before this position have been dealt with. */
  uintptr_t last_caller;
  size_t held; /* The samples in a callee that came before the event of its entry. */
};

/* Where the runtime was called from. */
struct event_origin {
  uintptr_t caller; /* The return address of the runtime's entry point. */
  /* For a function's entry, its address and that of its traced copy. Otherwise they are 0. */
  uintptr_t function, copy;
};

/* Needs the runtime's lock. Notes that the image which holds `module` is traced. */
void sampler_add_image(const struct instr_site_module *module);

/* Starts to sample the calling thread. `*own` is NULL, or the sampler of a thread that has ended.
 * Returns the ring. If the kernel refuses, it warns once and returns NULL. */
void *sampler_start(struct sampler **own);

/* In a forked child, puts zeros in place of its parent's ring, which may be NULL. A signal handler
 * may have forked while the code that it interrupted was reading that. */
void sampler_replace_ring(void *ring);

/* Returns the value of an INSTR_EVENT_CLOCK for the samples after `seen`, or 0 if none counts. */
uint64_t sampler_collect(struct sampler *sampler, const struct perf_event_mmap_page *ring,
                         uintptr_t seen, struct event_origin origin);

__attribute__((always_inline)) static inline uintptr_t
ring_head(const struct perf_event_mmap_page *ring) {
  return (uintptr_t)*(const volatile __u64 *)&ring->data_head;
}

__attribute__((always_inline)) static inline uint64_t sampler_poll(struct sampler *sampler,
                                                                   struct event_origin origin) {
  const struct perf_event_mmap_page *ring = sampler ? sampler->ring : NULL;
  if (!ring)
    return 0;
  uintptr_t seen = sampler->seen;
  uint64_t samples =
      ring_head(ring) != seen || sampler->held ? sampler_collect(sampler, ring, seen, origin) : 0;
  sampler->last_caller = origin.caller;
  return samples;
}

/* Leaves out the samples since the last poll. */
__attribute__((always_inline)) static inline void sampler_skip(struct sampler *sampler) {
  const struct perf_event_mmap_page *ring = sampler ? sampler->ring : NULL;
  if (ring)
    sampler->seen = ring_head(ring);
}

#endif
