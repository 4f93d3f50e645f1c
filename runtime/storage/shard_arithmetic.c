#include "storage/shard_arithmetic.h"

#include "os/strings.h"
#include "os/sys.h"
#include "storage/value_tables.h"

/* One module's part of a shard. */
struct part {
  uint64_t *counters;
  struct instr_value_table *values;
  struct instr_target_table *targets;
};

static struct part part_of(const struct instr_tally_module *module, const uint64_t *words) {
  struct part part;
  part.counters = (uint64_t *)words + module->first_word;
  part.values = (struct instr_value_table *)(part.counters + module->counter_count);
  part.targets = (struct instr_target_table *)(part.values + module->value_table_count);
  return part;
}

static bool any_set(const uint64_t *word, const uint64_t *end) {
  uint64_t bits = 0;
  for (; word < end; word++)
    bits |= *word;
  return bits != 0;
}

static uint64_t *end_of(const struct instr_tally_module *module, const uint64_t *words) {
  return (uint64_t *)(part_of(module, words).targets + module->target_table_count);
}

bool shard_has_counts(const struct tally_head *head, const uint64_t *words) {
  for (uint32_t m = 0; m < head->header->module_count; m++) {
    const struct instr_tally_module *module = &head_modules(head)[m];
    if (any_set(words + module->first_word, end_of(module, words)))
      return true;
  }
  return false;
}

void shard_prefault(const struct tally_head *head, const uint64_t *words) {
  SYS(madvise, (uintptr_t)words / PAGE * PAGE, head_shard_size(head), MADV_POPULATE_READ);
}

struct instr_target_table *shard_target_tables(const struct instr_tally_module *module,
                                               uint64_t *words) {
  return part_of(module, words).targets;
}

static void merge_part(const struct instr_tally_module *module, struct part to, struct part from) {
  for (uint32_t i = 0; i < module->counter_count; i++)
    if (from.counters[i])
      count_add(&to.counters[i], from.counters[i]);
  for (uint32_t i = 0; i < module->value_table_count; i++)
    value_table_merge(&to.values[i], &from.values[i]);
  for (uint32_t i = 0; i < module->target_table_count; i++)
    target_table_merge(&to.targets[i], &from.targets[i]);
}

void shard_move_counts(const struct tally_head *head, uint64_t *to, uint64_t *from) {
  if (!shard_has_counts(head, from))
    return;
  for (uint32_t m = 0; m < head->header->module_count; m++) {
    const struct instr_tally_module *module = &head_modules(head)[m];
    struct part part = part_of(module, from);
    if (to)
      merge_part(module, part_of(module, to), part);
    const uint64_t *end = end_of(module, from);
    for (uint64_t *word = part.counters; word < end; word++)
      if (*word)
        *word = 0;
  }
}

/* What identifies a cell's entry: a value's key, or a target's name id, since its key changes. */
static uint64_t identity(const struct instr_value_table *table, const uint64_t *name_ids,
                         unsigned cell) {
  return name_ids ? name_ids[cell] : table->cells[cell].key;
}

/* Subtracts from each entry of `now` its hits in `earlier`, and stores the result in `earlier`. An
 * entry that was evicted and came back has a larger `inherited`, and all its hits are new. */
static void table_since(struct instr_value_table *earlier, const uint64_t *earlier_ids,
                        const struct instr_value_table *now, const uint64_t *now_ids) {
  struct instr_value_table result;
  bytes_copy(&result, now, sizeof result);
  for (unsigned old = 0; old < INSTR_TABLE_SIZE; old++) {
    uint64_t hits = earlier->cells[old].hits;
    for (unsigned i = 0; i < INSTR_TABLE_SIZE && hits; i++) {
      if (identity(&result, now_ids, i) == identity(earlier, earlier_ids, old) &&
          result.inherited[i] == earlier->inherited[old] && result.cells[i].hits >= hits) {
        result.cells[i].hits -= hits;
        result.inherited[i] = 0;
        break;
      }
    }
  }
  bytes_copy(earlier, &result, sizeof result);
}

void shard_subtract(const struct tally_head *head, uint64_t *earlier, const uint64_t *now) {
  for (uint32_t m = 0; m < head->header->module_count; m++) {
    const struct instr_tally_module *module = &head_modules(head)[m];
    struct part old = part_of(module, earlier);
    struct part live = part_of(module, now);
    for (uint32_t i = 0; i < module->counter_count; i++)
      old.counters[i] = live.counters[i] - old.counters[i];
    for (uint32_t i = 0; i < module->value_table_count; i++)
      table_since(&old.values[i], NULL, &live.values[i], NULL);
    for (uint32_t i = 0; i < module->target_table_count; i++) {
      table_since(&old.targets[i].values, old.targets[i].name_ids, &live.targets[i].values,
                  live.targets[i].name_ids);
      bytes_copy(old.targets[i].name_ids, live.targets[i].name_ids, sizeof old.targets[i].name_ids);
    }
  }
}
