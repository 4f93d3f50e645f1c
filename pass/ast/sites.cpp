#include "ast/sites.h"

#include "ast/markers.h"
#include "support/hash.h"

#include <clang/AST/Attr.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>
#include <clang/AST/StmtOpenMP.h>
#include <clang/Basic/Builtins.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/Support/Path.h>

using namespace clang;

namespace instr {
namespace {

// How many AST nodes of a condition are searched for __builtin_constant_p.
constexpr size_t MaxConditionSearch = 64;

Stmt *&slotOf(Stmt *parent, const Stmt *child) {
  return *llvm::find(parent->children(), child);
}

BinaryOperator *asCircuit(Stmt *node) {
  auto *binary = dyn_cast<BinaryOperator>(node);
  return binary && binary->isLogicalOp() && binary->getType()->isScalarType() ? binary : nullptr;
}

bool isNot(const Stmt *node) {
  const auto *unary = dyn_cast<UnaryOperator>(node);
  return unary && unary->getOpcode() == UO_LNot;
}

// Whether `node` only wraps its child, and is true exactly when the child is.
bool isTransparent(const Stmt *node) {
  if (const auto *cast = dyn_cast<ImplicitCastExpr>(node))
    return cast->getCastKind() == CK_NoOp && cast->getType()->isBooleanType();
  return isa<ParenExpr, ExprWithCleanups>(node);
}

// Whether there is `&&` or `||` under any parentheses and negations.
bool leadsToCircuit(Stmt *node) {
  while (isTransparent(node) || isNot(node))
    node = *node->child_begin();
  return asCircuit(node) != nullptr;
}

bool isUnpredictable(const Expr *condition) {
  const auto *call = dyn_cast<CallExpr>(condition->IgnoreParenImpCasts());
  return call && call->getBuiltinCallee() == Builtin::BI__builtin_unpredictable;
}

// Whether control that enters `code` always comes out at its end.
bool alwaysCompletes(const Stmt *code) {
  SmallVector<const Stmt *, 32> pending{code};
  while (!pending.empty()) {
    const Stmt *node = pending.pop_back_val();
    if (!node)
      continue;
    if (isa<CallExpr, CXXConstructExpr, CXXNewExpr, CXXDeleteExpr, CXXThrowExpr, StmtExpr,
            CoroutineSuspendExpr, CXXBindTemporaryExpr, CXXDynamicCastExpr, CXXTypeidExpr,
            CXXDefaultInitExpr>(node))
      return false;
    llvm::append_range(pending, node->children());
  }
  return true;
}

// With named loops, `break name` needs the loop to follow its label directly, so no marker may come
// between the two.
bool labelsNameLoops([[maybe_unused]] const LangOptions &language) {
#if LLVM_VERSION_MAJOR >= 22
  return language.NamedLoops;
#else
  return false;
#endif
}

// If `node` is a pragma or a label that has to stay attached to its statement, returns that
// statement. A loop's arrival marker then goes in front of `node`.
Stmt *wrappedBy(Stmt *node, const LangOptions &language) {
  if (auto *attributed = dyn_cast<AttributedStmt>(node))
    return Stmt::getLikelihoodAttr(node) ? nullptr : attributed->getSubStmt();
  if (auto *label = dyn_cast<LabelStmt>(node); label && labelsNameLoops(language))
    return label->getSubStmt();
  return nullptr;
}

// The value of a GNU statement expression is that of its last statement. This collects the labels
// and attributes around that statement, since a marker inside them would hide the value.
void addResults(CompoundStmt *body, llvm::DenseSet<const Stmt *> &results) {
  for (Stmt *last : llvm::reverse(body->body())) {
    for (Stmt *inner = last; isa<LabelStmt, AttributedStmt>(inner); inner = *inner->child_begin())
      results.insert(inner);
    if (!isa<NullStmt>(last))
      return;
  }
}

// Whether the condition uses __builtin_constant_p. The code that it guards may not even link unless
// the test is folded away, and a marker could prevent that.
bool asksIfConstant(const Stmt *condition) {
  SmallVector<const Stmt *, 32> pending{condition};
  for (size_t next = 0; next < pending.size() && next < MaxConditionSearch; next++) {
    const auto *call = dyn_cast_or_null<CallExpr>(pending[next]);
    if (call && call->getBuiltinCallee() == Builtin::BI__builtin_constant_p)
      return true;
    if (const Stmt *node = pending[next])
      llvm::append_range(pending, node->children());
  }
  return false;
}

bool isEmpty(const Stmt *body) {
  const auto *block = dyn_cast<CompoundStmt>(body);
  return isa<NullStmt>(body) || (block && block->body_empty());
}

} // namespace

// This uses a work list, because generated code can nest too deeply for recursion.
void SiteMarker::mark(Stmt *root) {
  pending.push_back(root);
  while (!pending.empty())
    if (Stmt *node = pending.pop_back_val())
      visit(node);
  for (LabelStmt *label : std::exchange(labels, {}))
    markLabel(label);
}

void SiteMarker::visit(Stmt *node) {
  if (isUnevaluated(node, context))
    return;
  if (auto *lambda = dyn_cast<LambdaExpr>(node)) {
    llvm::append_range(pending, lambda->capture_inits());
  } else if (auto *argument = dyn_cast<CXXDefaultArgExpr>(node)) {
    pending.push_back(argument->getExpr());
  } else if (auto *member = dyn_cast<CXXDefaultInitExpr>(node)) {
    pending.push_back(member->getExpr());
  } else if (auto *directive = dyn_cast<OMPLoopDirective>(node)) {
    // Clang rewrites the loop of an OpenMP directive and needs it unchanged, so only its body is
    // marked.
    pending.push_back(directive->getBody());
  } else if (auto *directive = dyn_cast<OMPExecutableDirective>(node)) {
    if (directive->hasAssociatedStmt() && !isa<OMPLoopBasedDirective>(node))
      pending.push_back(directive->getRawStmt());
  } else {
    markTest(node);
    visitChildren(node);
  }
}

void SiteMarker::visitChildren(Stmt *node) {
  if (auto *address = dyn_cast<AddrLabelExpr>(node))
    gotoTargets.insert(address->getLabel());
  if (auto *label = dyn_cast<LabelStmt>(node))
    labels.push_back(label);
  if (auto *expression = dyn_cast<StmtExpr>(node))
    addResults(expression->getSubStmt(), results);
  if (auto *block = dyn_cast<BlockExpr>(node))
    pending.push_back(block->getBody());
  if (auto *declarations = dyn_cast<DeclStmt>(node))
    for (const Decl *decl : declarations->decls())
      noteLambdaVariable(decl);

  llvm::append_range(pending, node->children());
  if (isa<Expr, DeclStmt>(node) || wrappedBy(node, context.getLangOpts()) ||
      !parents.insert(node).second)
    return;
  for (Stmt *&child : node->children())
    if (child)
      markChild(child);
  if (isa<CXXCatchStmt>(node))
    *node->child_begin() = markStatement(context, *node->child_begin(), regionKey(node));
}

void SiteMarker::noteLambdaVariable(const Decl *decl) {
  const auto *variable = dyn_cast<VarDecl>(decl);
  if (!variable || !variable->getIdentifier() || !variable->getInit())
    return;
  const auto *lambda = dyn_cast<LambdaExpr>(variable->getInit()->IgnoreUnlessSpelledInSource());
  if (!lambda)
    return;
  const PresumedLoc place = context.getSourceManager().getPresumedLoc(lambda->getBeginLoc());
  if (place.isValid())
    sites.addLambdaVariable(llvm::sys::path::filename(place.getFilename()), place.getLine(),
                            variable->getName());
}

void SiteMarker::markTest(Stmt *node) {
  if (!isa<IfStmt, AbstractConditionalOperator, SwitchStmt>(node) && !asCircuit(node))
    return;
  if (!done.insert(node).second)
    return;
  if (auto *branch = dyn_cast<IfStmt>(node)) {
    if (!branch->isConstexpr() && !branch->isConsteval())
      markBranch(node, branch->getCond(), branch->getIfLoc());
  } else if (auto *choice = dyn_cast<AbstractConditionalOperator>(node)) {
    markBranch(node, choice->getCond(), choice->getQuestionLoc());
  } else if (auto *statement = dyn_cast<SwitchStmt>(node)) {
    markSwitch(statement);
  } else if (!asksIfConstant(node)) {
    markCircuit(asCircuit(node), NoSite);
  }
}

void SiteMarker::markBranch(Stmt *node, Expr *condition, SourceLocation where) {
  if (!condition->getType()->isScalarType() || constantTruth(condition) ||
      asksIfConstant(condition))
    return;
  const SiteId branch = addSite(SourceSite::Branch, where, fingerprints.of(condition));
  const SiteId tree = markLogic(slotOf(node, condition), branch);
  sites[branch].left = tree;
  nodeSites[node] = branch;
}

// Marks the tree of `&&`, `||` and `!` in `slot`, and returns its site. The operators are copied
// first, because another instance of a template may share them as part of a different condition.
SiteId SiteMarker::markLogic(Stmt *&slot, SiteId root) {
  Expr *node = unmarked(cast<Expr>(slot));
  if (const BinaryOperator *circuit = asCircuit(node)) {
    slot = BinaryOperator::Create(context, circuit->getLHS(), circuit->getRHS(),
                                  circuit->getOpcode(), circuit->getType(), VK_PRValue, OK_Ordinary,
                                  circuit->getOperatorLoc(), circuit->getFPFeatures());
    done.insert(slot);
    return markCircuit(cast<BinaryOperator>(slot), root);
  }
  if (leadsToCircuit(node)) {
    if (isa<ExprWithCleanups>(node))
      return markLogic(*node->child_begin(), root);
    slot = *node->child_begin();
    const SiteId inner = markLogic(slot, root);
    if (!isNot(node))
      return inner;
    slot = UnaryOperator::Create(context, cast<Expr>(slot), UO_LNot, node->getType(), VK_PRValue,
                                 OK_Ordinary, node->getExprLoc(), /*CanOverflow=*/false, {});
    const SiteId negation = addSite(SourceSite::Not, node->getExprLoc(), {});
    sites[negation].left = inner;
    return negation;
  }
  if (const std::optional<bool> truth = constantTruth(node))
    return addSite(*truth ? SourceSite::True : SourceSite::False, node->getExprLoc(), {});

  const SiteId leaf = addSite(SourceSite::Leaf, node->getExprLoc(), fingerprints.of(node));
  sites[leaf].root = root;
  sites[leaf].unpredictable = isUnpredictable(node);
  slot = markCondition(context, node, sites.encode(leaf, MarkerRole::Value));
  return leaf;
}

SiteId SiteMarker::markCircuit(BinaryOperator *circuit, SiteId root) {
  const SiteId id = addSite(circuit->getOpcode() == BO_LAnd ? SourceSite::And : SourceSite::Or,
                            circuit->getOperatorLoc(), fingerprints.of(circuit));
  nodeSites[circuit] = id;
  if (endsInCircuit(circuit))
    nestedCircuits.insert(circuit);
  if (root == NoSite)
    root = id;
  auto operand = circuit->child_begin();
  const SiteId left = markLogic(*operand, root);
  const SiteId right = markLogic(*++operand, root);
  sites[id].left = left;
  sites[id].right = right;
  return id;
}

void SiteMarker::markSwitch(SwitchStmt *statement) {
  Expr *selector = statement->getCond();
  if (constantTruth(selector))
    return;
  const SiteId id =
      addSite(SourceSite::Switch, statement->getSwitchLoc(), fingerprints.of(selector));
  nodeSites[statement] = id;
  sites[id].isUnsigned = selector->getType()->isUnsignedIntegerOrEnumerationType();
  sites[id].unpredictable = isUnpredictable(selector);
  for (SwitchCase *item = statement->getSwitchCaseList(); item; item = item->getNextSwitchCase()) {
    const auto *range = dyn_cast<CaseStmt>(item);
    if (!range || !range->getRHS())
      continue;
    const llvm::APSInt low = range->getLHS()->EvaluateKnownConstInt(context);
    const llvm::APSInt high = range->getRHS()->EvaluateKnownConstInt(context);
    sites[id].wideRanges += low <= high && (high - low).uge(WideRange);
  }
  statement->setCond(markSelector(context, selector, sites.encode(id, MarkerRole::Value)));
}

// If the child statement in `slot` is a loop, marks it and puts its arrival marker in front of it.
// A switch or a try block is followed by a region marker.
void SiteMarker::markChild(Stmt *&slot) {
  Stmt *loop = slot;
  bool behindLabel = false;
  while (Stmt *inner = wrappedBy(loop, context.getLangOpts())) {
    behindLabel |= isa<LabelStmt>(loop);
    loop = inner;
  }
  if (isa<SwitchStmt, CXXTryStmt>(loop)) {
    slot = markEnd(context, slot, regionKey(loop));
    parents.insert(slot);
  }
  if (!partsOf(loop).body)
    return;
  if (!nodeSites.contains(loop))
    nodeSites.try_emplace(loop, markLoop(loop));
  const SiteId id = nodeSites[loop];
  if (id == NoSite)
    return;
  sites[id].behindLabel = behindLabel;
  slot = markStatement(context, slot, sites.encode(id, MarkerRole::Arrival));
  parents.insert(slot);
}

SiteId SiteMarker::markLoop(Stmt *loop) {
  const LoopParts parts = partsOf(loop);
  const std::optional<bool> truth = parts.test ? constantTruth(parts.test) : true;
  // `do ... while (0)` does not count as a loop. C++ allows `while (true);` to run for ever only if
  // its body is empty, so a marker there would make it undefined.
  if (truth && (!*truth || (isEmpty(parts.body) && context.getLangOpts().CPlusPlus)))
    return NoSite;

  Fingerprint fingerprint = fingerprints.of(parts.subject);
  for (uint64_t *hash : {&fingerprint.named, &fingerprint.nameless})
    *hash = Hash().add("loop").add(*hash).value();
  const SiteId id = addSite(SourceSite::Loop, loop->getBeginLoc(), fingerprint);
  sites[id].testsFirst = !isa<DoStmt>(loop);
  sites[id].plainEntry = isa<DoStmt>(loop) || (!parts.hasVariable && alwaysCompletes(parts.start) &&
                                               alwaysCompletes(parts.test));
  if (!truth) {
    Stmt *&test = slotOf(loop, parts.test);
    test = markCondition(context, cast<Expr>(test), sites.encode(id, MarkerRole::Value));
  }

  // Clang looks for [[likely]] on the body itself.
  Stmt *&whole = slotOf(loop, parts.body);
  Stmt *&body = Stmt::getLikelihoodAttr(whole) ? *whole->child_begin() : whole;
  body = markStatement(context, body, sites.encode(id, MarkerRole::Trip));
  return id;
}

// Marks a label, as a region unless its address is taken. That wraps its statement in braces, so it
// is not done where braces would end the scope of a declaration or hide the value of a statement
// expression.
void SiteMarker::markLabel(LabelStmt *label) {
  if (isa<DeclStmt>(label->stripLabelLikeStatements()) || results.contains(label) ||
      labelsNameLoops(context.getLangOpts()) || !done.insert(label).second)
    return;
  if (!gotoTargets.contains(label->getDecl()))
    return label->setSubStmt(markStatement(context, label->getSubStmt(), regionKey(label)));
  const uint64_t name = Hash().add(label->getName()).value();
  const SiteId id = addSite(SourceSite::Label, label->getIdentLoc(), {name, name});
  sites[id].label = label->getName();
  regionSites[label] = id;
  label->setSubStmt(
      markStatement(context, label->getSubStmt(), sites.encode(id, MarkerRole::Label)));
}

uint64_t SiteMarker::regionKey(const Stmt *node) {
  const auto [entry, isNew] = regionSites.try_emplace(node);
  if (isNew)
    entry->second = addSite(SourceSite::Region, {}, {});
  return sites.encode(entry->second, MarkerRole::Trip);
}

bool SiteMarker::endsInCircuit(const BinaryOperator *circuit) const {
  const Expr *right = circuit->getRHS()->IgnoreParens();
  while (isNot(right))
    right = cast<UnaryOperator>(right)->getSubExpr()->IgnoreParens();
  const auto *inner = dyn_cast<BinaryOperator>(right);
  return (inner && inner->isLogicalOp()) || nestedCircuits.contains(circuit);
}

SiteId SiteMarker::addSite(SourceSite::Kind kind, SourceLocation where, Fingerprint fingerprint) {
  SourceSite site;
  site.kind = kind;
  site.fingerprint = fingerprint.named;
  site.nameless = fingerprint.nameless;
  if (const PresumedLoc place = context.getSourceManager().getPresumedLoc(where); place.isValid()) {
    site.line = place.getLine();
    site.column = place.getColumn();
  }
  return sites.add(site);
}

// Clang emits no branch for a condition that it can fold, so such a condition is not a site.
std::optional<bool> SiteMarker::constantTruth(const Expr *condition) const {
  Expr::EvalResult result;
  if (condition->isValueDependent() || !condition->EvaluateAsInt(result, context))
    return std::nullopt;
  return result.Val.getInt().getBoolValue();
}

} // namespace instr
