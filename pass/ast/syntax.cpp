#include "ast/syntax.h"

#include <clang/AST/ExprCXX.h>
#include <clang/AST/ExprConcepts.h>
#include <clang/AST/StmtCXX.h>
#include <clang/AST/StmtOpenMP.h>
#include <clang/Basic/Builtins.h>

using namespace clang;

namespace instr {

bool isUnevaluated(const Stmt *node, const ASTContext &context) {
  if (const auto *call = dyn_cast<CallExpr>(node))
    return call->isUnevaluatedBuiltinCall(context) ||
           call->getBuiltinCallee() == Builtin::BI__builtin_assume;
  if (const auto *size = dyn_cast<UnaryExprOrTypeTraitExpr>(node))
    return !size->getTypeOfArgument()->isVariablyModifiedType();
  return isa<ConstantExpr, CXXNoexceptExpr, RequiresExpr, OMPAtomicDirective>(node);
}

LoopParts partsOf(const Stmt *node) {
  if (const auto *loop = dyn_cast<ForStmt>(node))
    return {loop->getInit(), loop->getCond(), loop->getBody(), loop->getCond(),
            loop->getConditionVariable() != nullptr};
  if (const auto *loop = dyn_cast<WhileStmt>(node))
    return {nullptr, loop->getCond(), loop->getBody(), loop->getCond(),
            loop->getConditionVariable() != nullptr};
  if (const auto *loop = dyn_cast<DoStmt>(node))
    return {nullptr, loop->getCond(), loop->getBody(), loop->getCond(), false};
  if (const auto *loop = dyn_cast<CXXForRangeStmt>(node))
    return {nullptr, loop->getCond(), loop->getBody(), loop->getRangeInit(), true};
  return {};
}

} // namespace instr
