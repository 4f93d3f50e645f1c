// The sites that were found in the AST, and the markers that tie them to the IR. A site is a place
// in the source that has counts of its own, such as a condition, a loop or a switch.
//
// Debug positions cannot do that job: all sites in a macro share one, and `if (!x)` only swaps two
// successors. So the plugin edits the AST. With K a constant that names a site and a role,
//
//   a statement gains   (void)(unsigned long long){K};
//   a value v becomes   v ^ (T)(bool)((unsigned long long){K} ^ K)
//
// Neither has a side effect or changes a value, and both are constant expressions, so the program
// means the same whether or not they are removed. The literal becomes a store of K, which Clang
// does not fold away.
#ifndef INSTR_SUPPORT_SOURCE_SITES_H
#define INSTR_SUPPORT_SOURCE_SITES_H

#include "support/clang_regions.h"
#include "support/hash.h"

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace instr {

using SiteId = uint32_t;
constexpr SiteId NoSite = UINT32_MAX;

enum class MarkerRole : uint8_t {
  Value,   // On an operand of a condition, a loop's test or a switch's selector.
  Arrival, // Just before a loop.
  Trip,    // First in a loop's body, or at a Region.
  Label,   // Just after a label whose address is taken.
};

struct SourceSite {
  // A Region has no record. It is a place where one of Clang's region counters would be.
  enum Kind : uint8_t { Leaf, True, False, Not, And, Or, Branch, Loop, Switch, Label, Region };

  Kind kind = Leaf;
  uint32_t line = 0;
  uint32_t column = 0;
  uint64_t fingerprint = 0;
  // The same with parameters and local variables numbered, not named. It survives a renaming.
  uint32_t nameless = 0;

  // A condition is a tree of Not, And and Or, with Leaf, True and False as its operands. Its root
  // is a Branch, unless the condition is only used as a value.
  SiteId left = NoSite;
  SiteId right = NoSite;
  SiteId root = NoSite; // For a Leaf, the root of its tree.

  bool unpredictable = false; // It has __builtin_unpredictable, which the marker hides.

  bool testsFirst = false;  // A loop that tests before its first iteration.
  bool plainEntry = false;  // A loop whose start and test cannot throw, exit or jump away.
  bool behindLabel = false; // A loop whose arrival marker had to go before its label.

  bool isUnsigned = false; // A switch on an unsigned value.
  std::string label;       // A Label's name.
  uint32_t wideRanges = 0; // How many of its case ranges Clang tests with separate branches.
};

class SourceSites {
public:
  // Markers are tagged with a hash of the main file's name, so that those which another compilation
  // left in a C++ module are not mistaken for this one's.
  explicit SourceSites(uint32_t unitHash) : tag(unitHash | 0x40000000) {}

  SiteId add(const SourceSite &site) {
    sites.push_back(site);
    return sites.size() - 1;
  }
  SourceSite &operator[](SiteId id) { return sites[id]; }
  const SourceSite &operator[](SiteId id) const { return sites[id]; }
  SiteId size() const { return sites.size(); }

  uint64_t encode(SiteId id, MarkerRole role) const {
    return uint64_t{tag} << 32 | id << RoleBits | static_cast<uint32_t>(role);
  }
  bool isMarker(uint64_t key) const { return key >> 32 == tag && siteOf(key) < sites.size(); }
  static SiteId siteOf(uint64_t key) { return static_cast<uint32_t>(key) >> RoleBits; }
  static MarkerRole roleOf(uint64_t key) { return MarkerRole(key & ((1 << RoleBits) - 1)); }

  // Remembers which variable the lambda on a line initialises. `file` has no folders.
  void addLambdaVariable(llvm::StringRef file, uint32_t line, llvm::StringRef name) {
    lambdaVariables.try_emplace(Hash().add(file).add(line).value(), Hash().add(name).value());
  }
  // A hash of that variable's name, or 0.
  uint64_t lambdaVariableAt(llvm::StringRef file, uint32_t line) const {
    const auto found = lambdaVariables.find(Hash().add(file).add(line).value());
    return found == lambdaVariables.end() ? 0 : found->second;
  }

  // In a training build, those of each marked function, by its regionKeyOf.
  std::multimap<uint64_t, ClangRegions> regions;

private:
  static constexpr unsigned RoleBits = 2;
  uint32_t tag;
  std::vector<SourceSite> sites;
  std::map<uint64_t, uint64_t> lambdaVariables;
};

} // namespace instr
#endif
