// The state that all of instr's passes share while one translation unit is compiled.
#ifndef INSTR_SUPPORT_COMPILATION_H
#define INSTR_SUPPORT_COMPILATION_H

#include "support/numbered_keys.h"
#include "support/options.h"
#include "support/source_paths.h"
#include "support/source_sites.h"

#include <instr/feedback.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/Support/StringSaver.h>

namespace llvm {
class DIFile;
class DILocation;
} // namespace llvm

namespace instr {

class Compilation {
public:
  // `macros` is a hash of the command line's -D and -U options.
  Compilation(Options options, llvm::StringRef mainFile, uint64_t macros);

  const Options &options() const { return settings; }
  SourceSites &source() { return sites; }
  uint64_t macros() const { return macroHash; }

  // The user asked for no debug information. Clang tracks source positions only for instr, which
  // strips them when it no longer needs them.
  bool ownsPositions = false;
  bool optimising = false;   // Not -O0.
  bool mayFeedLto = true;    // The output may be bitcode for an LTO link.
  bool linkFinishes = false; // The output is such bitcode, and instr's last passes run in the link.
  bool usesSjLj = false;     // For exceptions, so that there is no call frame information.
  unsigned optimisationLevel = 2;
  std::vector<PrefixMapping> prefixMappings;

  // Turns every pass into a no-op, for IR that has been through them before.
  void disable() {
    settings = {};
    disabled = true;
  }
  bool isDisabled() const { return disabled; }

  // In a training build, the keys to store for each function that the compiler names by number.
  NumberedFunctions numbered;

  // In an optimising build, the functions whose number has changed since training, with the names
  // that they had then. One that training did not have is given the name NewFunction.
  llvm::StringMap<const char *> trainedNames;
  static constexpr const char *NewFunction = "<new>";
  const char *trainedNameOf(const char *name) const {
    const char *trained = trainedNames.lookup(name);
    return trained ? trained : name;
  }

  // These strings live as long as this object, and equal ones have the same address.
  const char *save(llvm::StringRef text) { return strings.save(text).data(); }
  const char *pathOf(const llvm::DIFile *file);
  fb_position positionOf(const llvm::DILocation *location);

  // Returns a copy that lives as long as this object.
  template <class T> const T *keep(llvm::ArrayRef<T> items) { return items.copy(memory).data(); }

private:
  Options settings;
  SourceSites sites;
  uint64_t macroHash;
  bool disabled = false;
  llvm::BumpPtrAllocator memory;
  llvm::UniqueStringSaver strings{memory};
  llvm::DenseMap<const llvm::DIFile *, const char *> paths;
};

} // namespace instr
#endif
