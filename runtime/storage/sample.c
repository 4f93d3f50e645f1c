/* The facts that are sampled: how well a condition predicts, trip counts, and operands. */
#include "os/sys.h"
#include "storage/constants.h"
#include "storage/value_tables.h"

#include <stdatomic.h>

/* All of a site's first events are sampled, so a short run still shows what it did. After that, one
 * event in PERIOD is, in bursts of consecutive events. */
enum { FIRST_EVENTS = 256, PERIOD = 256, OUTCOME_BURST = 256, VALUE_BURST = 1 };

/* Returns a 16-bit hash. */
static uint64_t scatter(uint64_t number) {
  number *= UINT64_C(0x9e3779b97f4a7c15);
  return (number ^ number >> 32) * UINT64_C(0x9e3779b97f4a7c15) >> 48;
}

/* Sets the countdown, and returns the number of events that this sample stands for. The gaps vary
 * about their mean, so that they do not keep step with a pattern in the program. */
static uint64_t take(struct instr_sampler *sampler, uint64_t burst) {
  uint64_t taken = ++sampler->taken;
  uint64_t mean = burst * (PERIOD - 1);
  uint64_t gap = 0;
  if (taken >= FIRST_EVENTS && taken % burst == 0)
    gap = mean / 2 + (scatter(taken) * mean >> 16);
  sampler->countdown = gap;
  return taken > FIRST_EVENTS ? PERIOD : 1;
}

static uint64_t take_one(struct instr_sampler *sampler) {
  uint64_t weight = take(sampler, VALUE_BURST);
  count_add(&sampler->total, weight);
  return weight;
}

static uint64_t *results_of(struct instr_sampler *sampler) {
  return (uint64_t *)(sampler + 1);
}

/* A sampler's latest outcomes or latest value could be a secret, such as the bits of an exponent,
 * so they stay in private memory. Samplers that share a word only blur each other's estimates. */
static volatile uintptr_t *latest_of(const struct instr_sampler *sampler) {
  static volatile uintptr_t latest[1 << 12];
  return &latest[scatter((uintptr_t)sampler) % (sizeof latest / sizeof *latest)];
}

/* ---- A model of a branch predictor ----
 *
 * Each condition is predicted from its own past: by its last few outcomes, or by many where the few
 * have failed. Threads share the tables without a lock, since a race only blurs an estimate. */

enum { SHORT_HISTORY = 4, LONG_HISTORY = 24, SHORT_BITS = 13, LONG_BITS = 14, TAKEN = 2, MOST = 3 };

static _Atomic uint8_t short_table[1 << SHORT_BITS]; /* Two-bit counters. */
static _Atomic uint16_t long_table[1 << LONG_BITS];  /* A tag, then the counter. */

static unsigned trained(unsigned counter, bool outcome) {
  return outcome ? counter + (counter < MOST) : counter - (counter > 0);
}

static uint64_t mix(uintptr_t site, uint64_t history) {
  return (site << LONG_HISTORY | history) * UINT64_C(0x9e3779b97f4a7c15);
}

static bool predicts(uintptr_t site, uint64_t history, bool outcome) {
  _Atomic uint8_t *near =
      &short_table[mix(site, history % (1 << SHORT_HISTORY)) >> (64 - SHORT_BITS)];
  uint64_t hash = mix(site, history);
  _Atomic uint16_t *far = &long_table[hash >> (64 - LONG_BITS)];
  unsigned tag = (unsigned)(hash >> 32) & 0xfffc;

  unsigned counter = atomic_load_explicit(near, memory_order_relaxed);
  unsigned entry = atomic_load_explicit(far, memory_order_relaxed);
  bool known = (entry & ~MOST) == tag;
  bool right = ((known ? entry & MOST : counter) >= TAKEN) == outcome;
  if (known || !right)
    atomic_store_explicit(far,
                          tag | (known ? trained(entry & MOST, outcome) : TAKEN - 1U + outcome),
                          memory_order_relaxed);
  if (!known)
    atomic_store_explicit(near, trained(counter, outcome), memory_order_relaxed);
  return right;
}

EXPORT void __instr_sample_outcome(struct instr_sampler *sampler, uint64_t outcome) {
  bool has_history = sampler->taken % OUTCOME_BURST >= LONG_HISTORY;
  uint64_t weight = take(sampler, OUTCOME_BURST);
  volatile uintptr_t *latest = latest_of(sampler);
  uint64_t history = *latest % (1 << LONG_HISTORY);
  *latest = (uintptr_t)(history << 1 | outcome);
  /* At the start of a burst, the history still holds outcomes of the previous burst, which would
   * mislead the model. */
  if (!has_history)
    return;
  count_add(&sampler->total, weight);
  /* Within a page, a sampler's address is the same in every run and thread. */
  if (!predicts((uintptr_t)sampler % SMALLEST_PAGE, history, outcome))
    count_add(results_of(sampler), weight);
}

EXPORT void __instr_sample_trips(struct instr_sampler *sampler, uint64_t trips) {
  count_add(&results_of(sampler)[instr_trip_bucket(trips)], take_one(sampler));
}

static void sample_value(struct instr_sampler *sampler, uint64_t value,
                         struct instr_value_table *table, bool is_public) {
  uint64_t weight = take_one(sampler);
  if (is_public)
    value_table_add(table, value, weight);
}

EXPORT void __instr_sample_value(struct instr_sampler *sampler, uint64_t value,
                                 struct instr_value_table *table) {
  sample_value(sampler, value, table, is_public_integer(value));
}

EXPORT void __instr_sample_real(struct instr_sampler *sampler, uint64_t bits,
                                struct instr_value_table *table) {
  sample_value(sampler, bits, table, instr_is_plain_real(bits) || is_program_constant(bits));
}

EXPORT void __instr_sample_any_value(struct instr_sampler *sampler, uint64_t value,
                                     struct instr_value_table *table) {
  sample_value(sampler, value, table, true);
}

EXPORT void __instr_sample_repeat(struct instr_sampler *sampler, uint64_t value,
                                  struct instr_value_table *table) {
  if (is_public_integer(value)) {
    take(sampler, VALUE_BURST);
    return;
  }
  volatile uintptr_t *latest = latest_of(sampler);
  bool repeats = *latest == (uintptr_t)value;
  *latest = (uintptr_t)value;
  sample_value(sampler, repeats, table, true);
}

/* The address is stored without its top bits, since a reader would take so large a word for damage.
 */
EXPORT void __instr_count_stride(struct instr_sampler *sampler, uint64_t address,
                                 struct instr_value_table *table) {
  address %= UINT64_C(1) << 48;
  if (sampler->last) {
    count_add(&sampler->total, 1);
    value_table_add(table, address - sampler->last, 1);
  }
  sampler->last = address;
}
