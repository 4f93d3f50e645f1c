// What the source says about accesses and calls, noted before the optimiser blurs it. Notes are
// found again by source position, which is what survives optimisation best.
#ifndef INSTR_TRACE_SOURCE_NOTES_H
#define INSTR_TRACE_SOURCE_NOTES_H

#include <llvm/IR/DebugInfoMetadata.h>

#include <map>
#include <set>
#include <string>

namespace instr {

inline llvm::StringRef linkageNameOf(const llvm::DISubprogram &function) {
  return function.getLinkageName().empty() ? function.getName() : function.getLinkageName();
}

struct SourceNotes {
  // The function, line, column and discriminator.
  using Position = std::tuple<llvm::StringRef, unsigned, unsigned, unsigned>;

  static Position positionOf(const llvm::DILocation &location) {
    return {linkageNameOf(*location.getScope()->getSubprogram()), location.getLine(),
            location.getColumn(), location.getBaseDiscriminator()};
  }

  struct Target {
    std::string field;
    unsigned occurrence = 0; // How many earlier accesses have the same column and field.
  };

  std::map<Position, Target> reads, writes;
  std::set<Position> wrappedCalls; // The calls by which allocation wrappers get their blocks.
};

} // namespace instr
#endif
