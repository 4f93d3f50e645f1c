// What every pass of one compilation shares.
#ifndef INSTR_UNIT_H
#define INSTR_UNIT_H

#include "options.h"
#include "source_sites.h"

#include <instr/feedback.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/Support/StringSaver.h>

namespace llvm {
class DIFile;
class DILocation;
} // namespace llvm

namespace instr {

class Unit {
public:
  // `macros` is a hash of the command line's -D and -U options.
  Unit(Options options, llvm::StringRef mainFile, uint64_t macros);

  const Options &options() const { return settings; }
  SourceSites &source() { return sites; }
  uint64_t macros() const { return macroHash; }

  // The IR has source positions only for our sake, so they can go when we are done with them.
  bool ownsPositions = false;
  bool optimising = false; // Not -O0.

  // These strings live as long as the unit, and equal ones have one address.
  const char *save(llvm::StringRef text) { return strings.save(text).data(); }
  const char *pathOf(const llvm::DIFile *file);
  fb_position positionOf(const llvm::DILocation *location);

  // A copy that lives as long as the unit.
  template <class T> const T *keep(llvm::ArrayRef<T> items) { return items.copy(memory).data(); }

private:
  Options settings;
  SourceSites sites;
  uint64_t macroHash;
  llvm::BumpPtrAllocator memory;
  llvm::UniqueStringSaver strings{memory};
  llvm::DenseMap<const llvm::DIFile *, const char *> paths;
};

} // namespace instr
#endif
