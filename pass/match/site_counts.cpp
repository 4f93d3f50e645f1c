#include "match/site_counts.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

using namespace llvm;

namespace instr {

void Match::add(const Match &other) {
  invocations = SaturatingAdd(invocations, other.invocations);
  for (const auto &[mine, theirs] : zip(blocks, other.blocks))
    mine = SaturatingAdd(mine, theirs);
  for (const auto &[mine, theirs] : zip(edges, other.edges)) {
    mine.resize(std::max(mine.size(), theirs.size()));
    for (const auto &[count, more] : zip(mine, theirs))
      count = SaturatingAdd(count, more);
  }
  for (RecordList Match::*list :
       {&Match::branches, &Match::icalls, &Match::values, &Match::loops, &Match::trips,
        &Match::conditions, &Match::samples, &Match::accesses})
    sums.add(this->*list, other.*list);
  sums.adopt(other.sums);
  parts.append(other.parts);
}

void Match::subtract(const Match &part) {
  const auto take = [](uint64_t &from, uint64_t count) { from -= std::min(from, count); };
  take(invocations, part.invocations);
  for (const auto &[mine, theirs] : zip(blocks, part.blocks))
    take(mine, theirs);
  for (const auto &[mine, theirs] : zip(edges, part.edges))
    for (const auto &[count, taken] : zip(mine, theirs))
      take(count, taken);
}

} // namespace instr
