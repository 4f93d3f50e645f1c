#include "support/compilation.h"

#include "support/hash.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/Support/Path.h>

using namespace llvm;

namespace instr {

Compilation::Compilation(Options options, StringRef mainFile, uint64_t macros)
    : settings(std::move(options)), sites(Hash().add(mainFile).value()), macroHash(macros) {}

const char *Compilation::pathOf(const DIFile *file) {
  if (!file)
    return save("");
  const char *&known = paths[file];
  if (!known) {
    SmallString<256> path;
    if (!sys::path::is_absolute(file->getFilename()))
      path = file->getDirectory();
    sys::path::append(path, file->getFilename());
    known = save(canonicalPath(path, prefixMappings));
  }
  return known;
}

fb_position Compilation::positionOf(const DILocation *location) {
  if (!location)
    return {save(""), 0, 0};
  return {pathOf(location->getFile()), location->getLine(), location->getColumn()};
}

} // namespace instr
