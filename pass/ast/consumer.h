#ifndef INSTR_AST_CONSUMER_H
#define INSTR_AST_CONSUMER_H

#include <memory>

namespace clang {
class ASTConsumer;
} // namespace clang

namespace instr {

class SourceSites;

// Marks each function's sites after Sema is done with it and before Clang emits it. With
// `mapsRegions`, it also notes the function's ClangRegions.
std::unique_ptr<clang::ASTConsumer> makeMarkingConsumer(std::shared_ptr<SourceSites> sites,
                                                        bool mapsRegions);

} // namespace instr
#endif
