#ifndef INSTR_AST_CONSUMER_H
#define INSTR_AST_CONSUMER_H

#include <memory>

namespace clang {
class ASTConsumer;
} // namespace clang

namespace instr {

class SourceSites;

// Marks each function's sites after Sema is done with it and before Clang emits it.
std::unique_ptr<clang::ASTConsumer> makeMarkingConsumer(std::shared_ptr<SourceSites> sites);

} // namespace instr
#endif
