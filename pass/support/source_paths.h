// Gives each source file one path, however it was reached, and compares paths between builds.
#ifndef INSTR_SUPPORT_SOURCE_PATHS_H
#define INSTR_SUPPORT_SOURCE_PATHS_H

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

#include <string>

namespace instr {

// A folder and the text that Clang writes in its place, as after -ffile-prefix-map.
using PrefixMapping = std::pair<std::string, std::string>;

// Takes a path as debug information has it, with `mappings` already applied, and resolves `.`, `..`
// and the symbolic links among its folders. The result never reveals a folder that is mapped.
std::string canonicalPath(llvm::StringRef path, llvm::ArrayRef<PrefixMapping> mappings);

// The number of trailing components that two paths have in common.
unsigned sharedSuffix(llvm::StringRef a, llvm::StringRef b);

// The number of components in a path. Of two trained files whose paths end like the present one
// for equally long, the one with the shorter path is the same file: when /new/util.c is compiled,
// that is /old/util.c rather than /old/lib/util.c.
int pathDepth(llvm::StringRef path);

} // namespace instr
#endif
