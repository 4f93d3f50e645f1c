#include "support/source_paths.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

using namespace llvm;

namespace instr {
namespace {

using PathText = SmallString<256>;

std::string withoutDots(PathText path, bool removeParents = true) {
  sys::path::remove_dots(path, removeParents);
  return path.str().str();
}

// The file's own name is kept even if it is a link, because sandboxed builds link every source to
// a store in which names mean nothing.
PathText inRealFolder(StringRef path) {
  PathText real;
  if (!sys::path::is_absolute(path) || sys::fs::real_path(sys::path::parent_path(path), real))
    return StringRef(withoutDots(path));
  sys::path::append(real, sys::path::filename(path));
  return real;
}

// Simplifies `shown`, the name under which the file `actual` appears, without adding a folder to
// it. A `..` that follows a symbolic link has to stay.
std::string simplified(StringRef shown, StringRef actual) {
  return withoutDots(shown,
                     !sys::fs::exists(actual) || sys::fs::equivalent(actual, withoutDots(actual)));
}

} // namespace

std::string canonicalPath(StringRef path, ArrayRef<PrefixMapping> mappings) {
  if (mappings.empty())
    return inRealFolder(path).str().str();
  // As in Clang, the last mapping that fits is the one that counts.
  for (const auto &[folder, replacement] : reverse(mappings)) {
    PathText actual = path;
    if (!sys::path::replace_path_prefix(actual, replacement, folder) || !sys::fs::exists(actual))
      continue;
    PathText root;
    PathText real = inRealFolder(actual);
    if (sys::fs::real_path(folder, root))
      return simplified(path, actual);
    root += '/';
    const bool separates = replacement.empty() || StringRef(replacement).ends_with("/");
    if (sys::path::replace_path_prefix(real, root, separates ? replacement : replacement + '/'))
      return withoutDots(real);
    return simplified(path, actual);
  }
  return simplified(path, path);
}

unsigned sharedSuffix(StringRef a, StringRef b) {
  unsigned count = 0;
  for (auto i = sys::path::rbegin(a), j = sys::path::rbegin(b);
       i != sys::path::rend(a) && j != sys::path::rend(b) && *i == *j; ++i, ++j)
    count++;
  return count;
}

int pathDepth(StringRef path) {
  return static_cast<int>(std::distance(sys::path::begin(path), sys::path::end(path)));
}

} // namespace instr
