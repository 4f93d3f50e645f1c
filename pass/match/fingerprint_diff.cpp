// Sites may have been added, removed or moved since training, and identical sites share a
// fingerprint. Those are told apart by their neighbours' fingerprints. Sites that still look alike
// are paired in order, but only if there are as many of them as before.
#include "match/fingerprint_diff.h"

#include "support/hash.h"

#include <numeric>
#include <unordered_map>

using namespace llvm;

namespace instr {
namespace {

struct Round {
  bool withPrevious;
  bool withNext;
};

uint64_t keyOf(ArrayRef<uint64_t> sites, size_t index, Round round) {
  Hash hash;
  hash.add(sites[index]);
  hash.add(round.withPrevious && index > 0 ? sites[index - 1] : 0);
  hash.add(round.withNext && index + 1 < sites.size() ? sites[index + 1] : 0);
  return hash.value();
}

} // namespace

std::vector<uint32_t> align(ArrayRef<uint64_t> now, ArrayRef<uint64_t> then) {
  std::vector<uint32_t> result(now.size(), Unmatched);
  if (now == then) {
    std::iota(result.begin(), result.end(), 0);
    return result;
  }
  std::vector<bool> taken(then.size());
  for (const Round round : {Round{true, true}, {false, true}, {true, false}, {false, false}}) {
    std::unordered_map<uint64_t, std::array<SmallVector<uint32_t, 1>, 2>> groups;
    for (size_t i = 0; i < now.size(); i++)
      if (result[i] == Unmatched)
        groups[keyOf(now, i, round)][0].push_back(i);
    for (size_t i = 0; i < then.size(); i++)
      if (!taken[i])
        groups[keyOf(then, i, round)][1].push_back(i);
    for (const auto &[key, sides] : groups) {
      if (sides[0].size() != sides[1].size())
        continue;
      for (const auto &[mine, theirs] : zip(sides[0], sides[1])) {
        result[mine] = theirs;
        taken[theirs] = true;
      }
    }
  }
  return result;
}

} // namespace instr
