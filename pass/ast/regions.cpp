#include "ast/regions.h"

#include "ast/region_hash.h"

#include <clang/AST/RecursiveASTVisitor.h>
#include <instr/feedback.h>

using namespace clang;

namespace instr {
namespace {

// How often a place in the code is reached, as a sum. It is empty for dead code.
using Reach = SmallVector<RegionPart, 2>;

// Most counters equal a count of some site. A condition that Clang folds has no site, so the walk
// keeps track of how often the current place is reached, by the sites that lead to it.
class RegionWalk : public RecursiveASTVisitor<RegionWalk> {
public:
  RegionWalk(const FunctionDecl *function, const SiteMarker &marker, const SourceSites &sites)
      : function(function), context(function->getASTContext()), marker(marker), sites(sites) {}

  ClangRegions finish() {
    regions.hash = hash.value();
    return std::move(regions);
  }

  // NOLINTBEGIN(bugprone-derived-method-shadowing-base-method): the visitor calls them by name.

  // The bodies of these three are functions of their own.
  static bool TraverseBlockExpr(BlockExpr * /*block*/) { return true; }
  static bool TraverseCapturedStmt(CapturedStmt * /*statement*/) { return true; }
  bool TraverseLambdaExpr(LambdaExpr *lambda) {
    for (const auto &[capture, value] : zip(lambda->captures(), lambda->capture_inits()))
      TraverseLambdaCapture(lambda, &capture, value);
    return true;
  }

  // A function that is declared within another takes one of its counters, which stays 0.
  bool VisitDecl(Decl *decl) {
    if (decl == function)
      count(regions.counterCount, {RegionPart{}});
    if (isa<FunctionDecl, BlockDecl, CapturedDecl>(decl) && !isa<CXXDeductionGuideDecl>(decl))
      regions.counterCount++;
    return true;
  }

  bool TraverseDecl(Decl *decl) {
    if (!decl || decl == function || isEvaluatedInPlace(decl))
      return RecursiveASTVisitor::TraverseDecl(decl);
    const Reach around = std::exchange(current, {});
    RecursiveASTVisitor::TraverseDecl(decl);
    current = around;
    return true;
  }

  // Unlike Traverse methods, these two hooks need no recursion for deeply nested code.
  bool dataTraverseStmtPre(Stmt *node) {
    hash.enter(node, frames.empty() ? nullptr : frames.back().node);
    if (!frames.empty())
      enterChild(frames.back(), node);
    frames.emplace_back().node = node;
    if (isUnevaluated(node, context) || (isTest(node) && !marker.isEvaluated(node)))
      frames.back().around = std::exchange(current, {});
    if (RegionHash::hasCounter(node))
      enterRegion(frames.back());
    return true;
  }

  bool dataTraverseStmtPost(Stmt *node) {
    hash.leave(node);
    const Frame frame = std::move(frames.back());
    frames.pop_back();
    leave(frame);
    if (frame.around)
      current = *frame.around;
    return true;
  }

  // NOLINTEND(bugprone-derived-method-shadowing-base-method)

private:
  struct Frame {
    const Stmt *node = nullptr;
    SiteId site = NoSite;
    uint32_t counter = 0;
    uint32_t children = 0;       // How many have been entered.
    std::optional<bool> truth;   // Of a condition that Clang folds.
    bool restores = false;       // Whether `before` is also the reach after the node.
    std::optional<Reach> around; // Set if the node is not evaluated.
    Reach before;
    Reach exits;     // The ways to the node's end, other than from its last child.
    Reach continues; // The ways to a loop's next test, likewise.
  };

  static bool isTest(const Stmt *node) { return isa<Expr>(node) && RegionHash::hasCounter(node); }

  static bool isEvaluatedInPlace(const Decl *decl) {
    const auto *variable = dyn_cast<VarDecl>(decl);
    return variable && variable->hasLocalStorage() && !isa<ParmVarDecl>(decl) &&
           !variable->isConstexpr();
  }

  void count(uint32_t counter, const Reach &reach) {
    for (const RegionPart &part : reach)
      regions.parts.emplace_back(counter, part);
  }

  void suspend(Frame &frame) {
    frame.before = std::exchange(current, {});
    frame.restores = true;
  }

  void enterRegion(Frame &frame) {
    frame.counter = regions.counterCount++;
    frame.site = marker.siteOf(frame.node);
    if (isa<LabelStmt, CXXCatchStmt>(frame.node)) {
      passMarker(frame);
    } else if (const auto *label = dyn_cast<SwitchCase>(frame.node)) {
      const Reach jumps = jumpsTo(label);
      count(frame.counter, jumps);
      current.append(jumps);
    } else if (const auto *branch = dyn_cast<IfStmt>(frame.node); branch && branch->isConsteval()) {
      frame.truth = branch->isNegatedConsteval();
    } else if (const Expr *condition = conditionOf(frame.node); condition && frame.site == NoSite) {
      frame.truth = marker.constantTruth(condition);
    } else if (const auto *circuit = dyn_cast<BinaryOperator>(frame.node)) {
      enterCircuit(frame, circuit);
    }
  }

  static const Expr *conditionOf(const Stmt *node) {
    if (const auto *branch = dyn_cast<IfStmt>(node))
      return branch->getCond();
    const auto *choice = dyn_cast<AbstractConditionalOperator>(node);
    return choice ? choice->getCond() : nullptr;
  }

  // The counter of a function's own try block is also taken for that of its body.
  void passMarker(const Frame &frame) {
    const SiteId site = marker.regionOf(frame.node);
    current = {site == NoSite ? RegionPart{} : RegionPart{RegionPart::Passes, site}};
    const bool isKnown = site != NoSite || frame.node == function->getBody();
    count(isKnown ? frame.counter : ClangRegions::Unknown, current);
  }

  // A right operand that is no `&&` or `||` itself has a second counter, for the times that it does
  // not settle the result either.
  void enterCircuit(Frame &frame, const BinaryOperator *circuit) {
    const bool countsRight = !marker.endsInCircuit(circuit);
    regions.counterCount += countsRight;
    frame.before = current;
    frame.restores = true;
    if (frame.site == NoSite)
      return count(ClangRegions::Unknown, current);
    count(frame.counter, rightOperandOf(frame));
    if (countsRight)
      count(frame.counter + 1, {{RegionPart::Circuit, frame.site, FB_NEITHER}});
  }

  static Reach rightOperandOf(const Frame &frame) {
    return {{RegionPart::Circuit, frame.site, FB_RIGHT},
            {RegionPart::Circuit, frame.site, FB_NEITHER}};
  }

  template <class... Kinds> Frame *innermost() {
    for (Frame &frame : llvm::reverse(frames))
      if (isa<Kinds...>(frame.node))
        return &frame;
    return nullptr;
  }

  std::pair<llvm::APSInt, llvm::APSInt> boundsOf(const CaseStmt *label) const {
    const llvm::APSInt low = label->getLHS()->EvaluateKnownConstInt(context);
    return {low, label->getRHS() ? label->getRHS()->EvaluateKnownConstInt(context) : low};
  }

  // The label that a switch on a constant jumps to, or null.
  const SwitchCase *chosenLabelOf(const SwitchStmt *statement) const {
    const llvm::APSInt value = statement->getCond()->EvaluateKnownConstInt(context);
    const SwitchCase *fallback = nullptr;
    for (const SwitchCase *label = statement->getSwitchCaseList(); label;
         label = label->getNextSwitchCase()) {
      if (isa<DefaultStmt>(label)) {
        fallback = label;
      } else if (const auto [low, high] = boundsOf(cast<CaseStmt>(label));
                 llvm::APSInt::compareValues(low, value) <= 0 &&
                 llvm::APSInt::compareValues(value, high) <= 0) {
        return label;
      }
    }
    return fallback;
  }

  Reach jumpsTo(const SwitchCase *label) {
    const Frame *owner = innermost<SwitchStmt>();
    if (!owner || (owner->site == NoSite && owner->before.empty()))
      return {};
    if (owner->site == NoSite) {
      const auto *statement = cast<SwitchStmt>(owner->node);
      const bool isFolded = marker.constantTruth(statement->getCond()).has_value();
      return isFolded && chosenLabelOf(statement) == label ? owner->before : Reach{};
    }
    if (isa<DefaultStmt>(label))
      return {{RegionPart::Default, owner->site}};
    auto [value, high] = boundsOf(cast<CaseStmt>(label));
    if (value.getBitWidth() > 64)
      count(ClangRegions::Unknown, owner->before);
    if (value.getBitWidth() > 64 || value > high)
      return {};
    // A wide range has a single entry, under its lowest value.
    Reach jumps;
    for (uint64_t more = (high - value).uge(WideRange) ? 0 : (high - value).getZExtValue();;
         more--, ++value) {
      jumps.push_back(
          {RegionPart::Case, owner->site,
           (sites[owner->site].isUnsigned ? value.zext(64) : value.sext(64)).getSExtValue()});
      if (!more)
        return jumps;
    }
  }

  static Reach outcomeOf(const Frame &frame, bool truth) {
    if (frame.site != NoSite)
      return {{RegionPart::Branch, frame.site, truth ? FB_TAKEN : FB_NOT_TAKEN}};
    return frame.truth == truth ? frame.before : Reach{};
  }

  void enterArm(Frame &frame, bool truth) {
    if (!truth) {
      frame.exits = std::exchange(current, outcomeOf(frame, false));
      return;
    }
    if (!std::exchange(frame.restores, false))
      frame.before = current;
    if (frame.site == NoSite && !frame.truth)
      count(ClangRegions::Unknown, frame.before);
    current = outcomeOf(frame, true);
    count(frame.counter, current);
  }

  // Clang evaluates nothing within a condition that it folds.
  void enterChild(Frame &frame, const Stmt *child) {
    const uint32_t place = frame.children++;
    if (const auto *branch = dyn_cast<IfStmt>(frame.node)) {
      if (child == branch->getThen() || child == branch->getElse())
        enterArm(frame, child == branch->getThen());
      else if (child == branch->getCond() && frame.truth)
        suspend(frame);
    } else if (isa<AbstractConditionalOperator>(frame.node)) {
      const uint32_t test = isa<BinaryConditionalOperator>(frame.node) ? 1 : 0;
      if (place > test)
        enterArm(frame, place == test + 1);
      else if (place == test && frame.truth)
        suspend(frame);
    } else if (const auto *statement = dyn_cast<SwitchStmt>(frame.node)) {
      if (child == statement->getBody())
        frame.before = std::exchange(current, {});
    } else if (isa<BinaryOperator>(frame.node)) {
      if (place == 1 && frame.site != NoSite)
        current = rightOperandOf(frame);
    } else if (const LoopParts parts = partsOf(frame.node); parts.body) {
      enterLoopPart(frame, parts, child);
    }
  }

  // A loop without a site runs never, or once if it is a `do`, or else for ever.
  void enterLoopPart(Frame &frame, const LoopParts &parts, const Stmt *child) {
    const bool isDo = isa<DoStmt>(frame.node);
    const RegionPart trips{RegionPart::Loop, frame.site, FB_ITERATE};
    if (isDo && child == parts.test) {
      current.append(frame.continues);
    } else if (frame.site != NoSite) {
      if (child == parts.test)
        current = {trips, {RegionPart::Loop, frame.site, FB_LOOP_EXIT}};
      else if (child != parts.start && child != parts.subject)
        current = {trips};
      if (child == parts.body)
        count(frame.counter, {{RegionPart::Loop, frame.site, isDo ? FB_BACK : FB_ITERATE}});
    } else if (child == parts.body) {
      if (!parts.test || marker.constantTruth(parts.test) != false)
        count(ClangRegions::Unknown, current);
      if (!isDo)
        frame.exits = std::exchange(current, {});
    }
  }

  template <class... Targets> void jump(Reach Frame::*list) {
    if (Frame *target = innermost<WhileStmt, DoStmt, ForStmt, CXXForRangeStmt, Targets...>())
      (target->*list).append(current);
    current.clear();
  }

  void leave(const Frame &frame) {
    const Stmt *node = frame.node;
    const auto *branch = dyn_cast<IfStmt>(node);
    const auto *call = dyn_cast<CallExpr>(node);
    if (frame.restores) {
      current = frame.before;
    } else if (isa<SwitchStmt, CXXTryStmt>(node)) {
      passMarker(frame);
    } else if (isa<BreakStmt>(node)) {
      jump<SwitchStmt>(&Frame::exits);
    } else if (isa<ContinueStmt>(node)) {
      jump<>(&Frame::continues);
    } else if (isa<ReturnStmt, CoreturnStmt, GotoStmt, IndirectGotoStmt, CXXThrowExpr>(node) ||
               (call && call->getDirectCallee() && call->getDirectCallee()->isNoReturn())) {
      current.clear();
    } else {
      if (branch && !branch->getElse())
        current.append(outcomeOf(frame, false));
      if (frame.site != NoSite && partsOf(node).body)
        current = {{RegionPart::Loop, frame.site, FB_LOOP_EXIT}};
      if (isa<ObjCForCollectionStmt>(node))
        count(ClangRegions::Unknown, {RegionPart{}});
      current.append(frame.exits);
    }
  }

  const FunctionDecl *function;
  const ASTContext &context;
  const SiteMarker &marker;
  const SourceSites &sites;
  ClangRegions regions;
  RegionHash hash;
  std::vector<Frame> frames;
  Reach current{RegionPart{}};
};

// Whether a constructor's complete variant has the body too, rather than a call of the base one.
bool repeatsBody(const CXXConstructorDecl *constructor) {
  return constructor->getParent()->getNumVBases() || constructor->isVariadic() ||
         constructor->isDelegatingConstructor();
}

} // namespace

void RegionMapper::map(FunctionDecl *function) {
  ClangRegions regions;
  if (!function->isImplicit()) {
    RegionWalk walk(function, marker, sites);
    walk.TraverseDecl(function);
    regions = walk.finish();
  }
  const auto add = [&](GlobalDecl variant, bool hasBody) {
    sites.regions.emplace(keyOf(variant), hasBody ? regions : ClangRegions{});
  };
  if (const auto *constructor = dyn_cast<CXXConstructorDecl>(function)) {
    add({constructor, Ctor_Base}, true);
    add({constructor, Ctor_Complete}, repeatsBody(constructor));
  } else if (const auto *destructor = dyn_cast<CXXDestructorDecl>(function)) {
    add({destructor, Dtor_Base}, true);
    add({destructor, Dtor_Complete}, false);
    if (destructor->isVirtual())
      add({destructor, Dtor_Deleting}, false);
  } else {
    add(function, true);
  }
}

// The function may never be emitted, so a name that Clang cannot mangle must not be an error.
uint64_t RegionMapper::keyOf(GlobalDecl variant) {
  const auto *function = cast<FunctionDecl>(variant.getDecl());
  if (!mangler->shouldMangleDeclName(function))
    return regionKeyOf(function->getName());
  DiagnosticsEngine &diagnostics = context.getDiagnostics();
  const bool wasSilent = diagnostics.getSuppressAllDiagnostics();
  diagnostics.setSuppressAllDiagnostics(true);
  SmallString<256> name;
  llvm::raw_svector_ostream stream(name);
  mangler->mangleName(variant, stream);
  diagnostics.setSuppressAllDiagnostics(wasSilent);
  return regionKeyOf(name);
}

} // namespace instr
