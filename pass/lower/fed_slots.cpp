#include "lower/fed_slots.h"

using namespace llvm;

namespace instr {
namespace {

// A function's new sums, and the new term for each of its old ones.
struct Renumbering {
  CounterExpressions sums;
  std::vector<Term> terms;
};

template <class T> MutableArrayRef<T> changeable(const T *items, size_t count) {
  return {const_cast<T *>(items), count};
}

void renumberSlots(const fb_body_copy &copy, Renumbering &function) {
  for (fb_slot_feed &feed : changeable(copy.slot_feeds, copy.slot_feed_count)) {
    Term &term = function.terms[feed.slot + 1];
    if (!term)
      term = function.sums.newInput();
    feed.slot = term - 1;
  }
}

void renumberSums(const fb_sums &old, Renumbering &function) {
  const int32_t *next = old.operands;
  for (const uint32_t count : ArrayRef(old.operand_counts, old.sum_count)) {
    SmallVector<Term, 8> operands;
    for (const int32_t operand : ArrayRef(next, count))
      operands.push_back(operand < 0 ? -function.terms[-operand] : function.terms[operand]);
    function.terms.push_back(function.sums.sum(operands));
    next += count;
  }
}

void renumberRecords(fb_source_function &function, const Renumbering &fresh) {
  const auto renumber = [&](auto &term) { term = fresh.sums.numberOf(fresh.terms[term]); };
  renumber(function.invocations);
  for (const fb_table &table : ArrayRef(function.tables, function.table_count))
    for (const fb_record &record : ArrayRef(table.records, table.record_count)) {
      for (uint64_t &count : changeable(record.counts, record.count_count))
        renumber(count);
      for (fb_entry &entry : changeable(record.entries, record.entry_count))
        renumber(entry.count);
    }
}

} // namespace

void keepFedSlots(MutableArrayRef<fb_source_function> functions, ArrayRef<fb_body> bodies,
                  Compilation &compilation) {
  std::vector<Renumbering> renumberings(functions.size());
  for (const auto &[function, fresh] : zip(functions, renumberings))
    fresh.terms.resize(function.sums.input_count + 1);
  for (const fb_body &body : bodies)
    for (const fb_body_copy &copy : ArrayRef(body.copies, body.copy_count))
      renumberSlots(copy, renumberings[copy.function]);
  for (const auto &[function, fresh] : zip(functions, renumberings)) {
    renumberSums(function.sums, fresh);
    renumberRecords(function, fresh);
    function.sums = fresh.sums.finish(compilation);
  }
}

} // namespace instr
