#include "match/record_sums.h"

#include "match/profile_lookup.h"

#include <llvm/Support/MathExtras.h>

#include <map>

using namespace llvm;

namespace instr {
namespace {

using EntryKey = std::tuple<int64_t, StringRef, StringRef>;

EntryKey keyOf(const fb_entry &entry) {
  return {entry.value, entry.name, entry.file};
}

// The hottest come first.
std::vector<fb_entry> sumOfOpenEntries(const fb_record &left, const fb_record &right) {
  std::map<EntryKey, fb_entry> distinct;
  for (const fb_record *record : {&left, &right})
    for (const fb_entry &entry : entriesOf(*record))
      if (auto [sum, isNew] = distinct.try_emplace(keyOf(entry), entry); !isNew)
        sum->second.count = SaturatingAdd(sum->second.count, entry.count);
  std::vector<fb_entry> entries;
  append_range(entries, make_second_range(distinct));
  sort(entries, [](const fb_entry &a, const fb_entry &b) {
    return a.count != b.count ? a.count > b.count : keyOf(a) < keyOf(b);
  });
  return entries;
}

} // namespace

struct RecordSums::Sum {
  fb_record record;
  std::vector<uint64_t> counts;
  std::vector<fb_entry> entries;
};

const fb_record *RecordSums::add(const fb_record &left, const fb_record &right) {
  Sum &sum = *owned.emplace_back(std::make_shared<Sum>(
      Sum{left, ArrayRef(left.counts, left.count_count).vec(), entriesOf(left).vec()}));
  for (const auto &[count, more] : zip(sum.counts, ArrayRef(right.counts, right.count_count)))
    count = SaturatingAdd(count, more);
  if (left.flags & FB_RECORD_OPEN)
    sum.entries = sumOfOpenEntries(left, right);
  else
    for (const auto &[entry, more] : zip(sum.entries, entriesOf(right)))
      entry.count = SaturatingAdd(entry.count, more.count);
  sum.record.flags |= right.flags;
  sum.record.counts = sum.counts.data();
  sum.record.entries = sum.entries.data();
  sum.record.entry_count = sum.entries.size();
  return &sum.record;
}

void RecordSums::add(RecordList &sums, const RecordList &more) {
  for (const auto &[sum, record] : zip(sums, more))
    if (record)
      sum = sum ? add(*sum, *record) : record;
}

} // namespace instr
