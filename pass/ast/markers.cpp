#include "ast/markers.h"

#include <clang/AST/Expr.h>
#include <clang/Sema/Sema.h>

using namespace clang;

namespace instr {
namespace {

class Builder {
public:
  Builder(ASTContext &context, SourceLocation where) : context(context), where(where) {}

  // The cast is explicit because Sema drops implicit ones when it instantiates a template, and an
  // instance can share a marked node with its template.
  Expr *cast(Expr *value, QualType type, CastKind kind) const {
    return CStyleCastExpr::Create(context, type, VK_PRValue, kind, value, nullptr, {},
                                  context.getTrivialTypeSourceInfo(type, where),
                                  value->getBeginLoc(), where);
  }

  Expr *literal(uint64_t key) const {
    const QualType type = context.UnsignedLongLongTy;
    auto *list = new (context) InitListExpr(context, where, {number(key)}, where);
    list->setType(type);
    return new (context) CompoundLiteralExpr(where, context.getTrivialTypeSourceInfo(type, where),
                                             type, VK_PRValue, list, /*fileScope=*/false);
  }

  Stmt *statement(uint64_t key) const { return cast(literal(key), context.VoidTy, CK_ToVoid); }

  Expr *markedFalse(uint64_t key) const {
    return cast(exclusiveOr(literal(key), number(key), where), context.BoolTy,
                CK_IntegralToBoolean);
  }

  Expr *exclusiveOr(Expr *left, Expr *right, SourceLocation at) const {
    return BinaryOperator::Create(context, left, right, BO_Xor, left->getType(), VK_PRValue,
                                  OK_Ordinary, at, {});
  }

private:
  Expr *number(uint64_t key) const {
    return IntegerLiteral::Create(context, llvm::APInt(64, key), context.UnsignedLongLongTy, where);
  }

  ASTContext &context;
  SourceLocation where;
};

const BinaryOperator *asXor(const Expr *value) {
  const auto *binary = dyn_cast<BinaryOperator>(value);
  return binary && binary->getOpcode() == BO_Xor ? binary : nullptr;
}

// A marker's compound literal begins and ends at the same location, unlike any that a user wrote.
bool isMarkedFalse(const Expr *value) {
  const BinaryOperator *zero = asXor(value->IgnoreCasts());
  return zero && isa<CompoundLiteralExpr>(zero->getLHS()) &&
         zero->getLHS()->getBeginLoc() == zero->getLHS()->getEndLoc();
}

} // namespace

// The marked expression keeps its source range, on which Clang's own coverage mapping depends.
Expr *markCondition(ASTContext &context, Expr *condition, uint64_t key) {
  const Builder build(context, condition->getEndLoc());
  const SourceLocation at = condition->getExprLoc();
  const QualType type = condition->getType();
  if (!type->isBooleanType())
    condition = build.cast(condition, context.BoolTy, Sema::ScalarTypeToBooleanCastKind(type));
  return build.exclusiveOr(condition, build.markedFalse(key), at);
}

Expr *markSelector(ASTContext &context, Expr *selector, uint64_t key) {
  const Builder build(context, selector->getEndLoc());
  Expr *zero = build.cast(build.markedFalse(key), selector->getType(), CK_IntegralCast);
  return build.exclusiveOr(selector, zero, selector->getExprLoc());
}

Stmt *markStatement(ASTContext &context, Stmt *statement, uint64_t key) {
  const Builder build(context, statement->getBeginLoc());
  return CompoundStmt::Create(context, {build.statement(key), statement}, {},
                              statement->getBeginLoc(), statement->getEndLoc());
}

Stmt *markEnd(ASTContext &context, Stmt *statement, uint64_t key) {
  const Builder build(context, statement->getEndLoc());
  return CompoundStmt::Create(context, {statement, build.statement(key)}, {},
                              statement->getBeginLoc(), statement->getEndLoc());
}

Expr *unmarked(const Expr *value) {
  const BinaryOperator *marker = asXor(value);
  return marker && isMarkedFalse(marker->getRHS()) ? marker->getLHS() : const_cast<Expr *>(value);
}

} // namespace instr
