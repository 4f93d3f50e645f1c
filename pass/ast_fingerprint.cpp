#include "ast_fingerprint.h"

#include "ast_markers.h"
#include "hash.h"

#include <clang/AST/ExprCXX.h>

using namespace clang;

namespace instr {
namespace {

// Sites nest, so hashing each one whole would take quadratic time.
constexpr size_t MaxNodes = 128;

void addName(Hash &hash, const NamedDecl *decl) {
  if (const IdentifierInfo *name = decl->getIdentifier())
    hash.add(name->getName());
  else
    hash.add(StringRef(getOperatorSpelling(decl->getDeclName().getCXXOverloadedOperator())));
}

// Strings are left out: __FILE__ and __func__ change when code moves.
void addNode(Hash &hash, const Stmt *node) {
  if (const auto *binary = dyn_cast<BinaryOperator>(node))
    hash.add(binary->getOpcodeStr());
  else if (const auto *unary = dyn_cast<UnaryOperator>(node))
    hash.add(UnaryOperator::getOpcodeStr(unary->getOpcode()));
  else if (const auto *reference = dyn_cast<DeclRefExpr>(node))
    addName(hash, reference->getDecl());
  else if (const auto *member = dyn_cast<MemberExpr>(node))
    addName(hash, member->getMemberDecl());
  else if (const auto *integer = dyn_cast<IntegerLiteral>(node))
    hash.add(integer->getValue().getLimitedValue());
  else if (const auto *character = dyn_cast<CharacterLiteral>(node))
    hash.add(character->getValue());
  else if (const auto *real = dyn_cast<FloatingLiteral>(node))
    hash.add(llvm::bit_cast<uint64_t>(real->getValueAsApproximateDouble()));
  else if (const auto *truth = dyn_cast<CXXBoolLiteralExpr>(node))
    hash.add(truth->getValue());
  else if (isa<ArraySubscriptExpr>(node))
    hash.add("[]");
}

// The arguments of a call that never returns, such as a failed assertion's, hold line numbers.
bool isReport(const Stmt *node) {
  const auto *call = dyn_cast<CallExpr>(node);
  return call && call->getDirectCallee() && call->getDirectCallee()->isNoReturn();
}

} // namespace

uint64_t fingerprintOf(const Stmt *code) {
  Hash hash;
  SmallVector<const Stmt *, 32> pending{code};
  for (size_t seen = 0; !pending.empty() && seen < MaxNodes;) {
    const Stmt *node = pending.pop_back_val();
    if (!node || isReport(node))
      continue;
    if (const auto *expression = dyn_cast<Expr>(node))
      node = unmarked(expression->IgnoreParenImpCasts())->IgnoreParenImpCasts();
    addNode(hash, node);
    seen++;
    for (const Stmt *child : node->children())
      pending.push_back(child);
  }
  return hash.value();
}

} // namespace instr
