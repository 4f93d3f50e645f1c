#include "unit.h"

#include "hash.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/Support/Path.h>

using namespace llvm;

namespace instr {

Unit::Unit(Options options, StringRef mainFile, uint64_t macros)
    : settings(std::move(options)), sites(Hash().add(mainFile).value()), macroHash(macros) {}

// One spelling for each file, however it was included. -ffile-prefix-map has already applied.
const char *Unit::pathOf(const DIFile *file) {
  if (!file)
    return save("");
  const char *&known = paths[file];
  if (!known) {
    SmallString<256> path;
    if (!sys::path::is_absolute(file->getFilename()))
      path = file->getDirectory();
    sys::path::append(path, file->getFilename());
    sys::path::remove_dots(path, /*remove_dot_dot=*/true);
    known = save(path);
  }
  return known;
}

fb_position Unit::positionOf(const DILocation *location) {
  if (!location)
    return {save(""), 0, 0};
  return {pathOf(location->getFile()), location->getLine(), location->getColumn()};
}

} // namespace instr
