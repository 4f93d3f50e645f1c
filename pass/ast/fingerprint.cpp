#include "ast/fingerprint.h"

#include "ast/markers.h"
#include "support/hash.h"

#include <clang/AST/ExprCXX.h>

using namespace clang;

namespace instr {
namespace {

// Conditions can nest, so hashing all of each one would take quadratic time.
constexpr size_t MaxNodes = 128;

void addName(Hash &hash, const NamedDecl *decl) {
  if (const IdentifierInfo *name = decl->getIdentifier())
    hash.add(name->getName());
  else
    hash.add(StringRef(getOperatorSpelling(decl->getDeclName().getCXXOverloadedOperator())));
}

// String literals are left out, because __FILE__ and __func__ change when code moves.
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

// A call that never returns is left out of the hash. It usually reports a failed assertion, and its
// arguments include a line number.
bool isReport(const Stmt *node) {
  const auto *call = dyn_cast<CallExpr>(node);
  return call && call->getDirectCallee() && call->getDirectCallee()->isNoReturn();
}

// The parameter or local variable that `node` names, or null.
const Decl *localNamedBy(const Stmt *node) {
  const auto *reference = dyn_cast<DeclRefExpr>(node);
  const Decl *decl = reference ? reference->getDecl() : nullptr;
  return isa_and_nonnull<VarDecl, BindingDecl>(decl) && decl->getDeclContext()->isFunctionOrMethod()
             ? decl
             : nullptr;
}

} // namespace

uint64_t Fingerprinter::positionOf(const Decl *variable) {
  if (const auto *parameter = dyn_cast<ParmVarDecl>(variable))
    return Hash().add("parameter").add(parameter->getFunctionScopeIndex()).value();
  if (localPositions.try_emplace(variable).second) {
    uint32_t position = 0;
    for (const Decl *local : variable->getDeclContext()->decls())
      if (isa<VarDecl, BindingDecl>(local) && !isa<ParmVarDecl>(local))
        localPositions[local] = ++position;
  }
  return Hash().add("local").add(localPositions[variable]).value();
}

Fingerprint Fingerprinter::of(const Stmt *code) {
  Hash named;
  Hash nameless;
  SmallVector<const Stmt *, 32> pending{code};
  for (size_t seen = 0; !pending.empty() && seen < MaxNodes;) {
    const Stmt *node = pending.pop_back_val();
    if (!node || isReport(node))
      continue;
    if (const auto *expression = dyn_cast<Expr>(node))
      node = unmarked(expression->IgnoreParenImpCasts())->IgnoreParenImpCasts();
    addNode(named, node);
    if (const Decl *local = localNamedBy(node))
      nameless.add(positionOf(local));
    else
      addNode(nameless, node);
    seen++;
    for (const Stmt *child : node->children())
      pending.push_back(child);
  }
  return {named.value(), nameless.value()};
}

} // namespace instr
