// Clang's front-end profile (-fprofile-instr-generate) gives each function a hash and a list of
// region counters. This says which of instr's counts add up to each of those counters, so that
// `instr export --to=llvm-profdata` can write such a profile.
#ifndef INSTR_SUPPORT_CLANG_REGIONS_H
#define INSTR_SUPPORT_CLANG_REGIONS_H

#include "support/hash.h"

#include <vector>

namespace instr {

struct RegionPart {
  enum Kind : uint8_t {
    Entry,   // The function's invocations.
    Passes,  // How often a marker of a SourceSite::Region was passed.
    Branch,  // For these three, `index` chooses one of the record's counts.
    Circuit, //
    Loop,    //
    Case,    // `index` is the value of the case.
    Default
  };

  Kind kind = Entry;
  uint32_t site = 0;
  int64_t index = 0;
};

struct ClangRegions {
  // Parts of this counter stand for the executions of code whose real counter is not known.
  static constexpr uint32_t Unknown = UINT32_MAX;

  uint64_t hash = 0;
  uint32_t counterCount = 0; // It is 0 for a function that Clang does not count.
  std::vector<std::pair<uint32_t, RegionPart>> parts; // Each with its counter.
};

// Ties a function in the AST to the one in the IR. Clang numbers unnamed types, as in `3$_7`, in
// the order in which it mangles them, so the digits on both sides of each `$_` are left out.
inline uint64_t regionKeyOf(llvm::StringRef linkageName) {
  constexpr llvm::StringLiteral Digits = "0123456789";
  linkageName.consume_front("\1");
  Hash hash;
  while (linkageName.contains("$_")) {
    const auto [before, after] = linkageName.split("$_");
    hash.add(before.rtrim(Digits));
    linkageName = after.ltrim(Digits);
  }
  return hash.add(linkageName).value();
}

} // namespace instr
#endif
