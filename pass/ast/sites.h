// Finds the sites in a piece of AST, records them and marks them.
#ifndef INSTR_AST_SITES_H
#define INSTR_AST_SITES_H

#include "ast/fingerprint.h"
#include "ast/syntax.h"
#include "support/source_sites.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Stmt.h>
#include <llvm/ADT/DenseSet.h>

namespace instr {

class SiteMarker {
public:
  SiteMarker(clang::ASTContext &context, SourceSites &sites) : context(context), sites(sites) {}

  // Marks everything below `root`, except the bodies of lambdas. Repeating it changes nothing.
  void mark(clang::Stmt *root);

  // The site of a marked branch, short circuit, switch or loop, or else NoSite.
  SiteId siteOf(const clang::Stmt *node) const { return find(nodeSites, node); }
  // The site whose marker follows a label, a switch or a try block, or starts a handler.
  SiteId regionOf(const clang::Stmt *node) const { return find(regionSites, node); }

  // Whether a branch or a short circuit is in code that may run, rather than in a type, say.
  bool isEvaluated(const clang::Stmt *test) const { return done.contains(test); }

  // Whether the right operand, as it was written, is an `&&` or `||` or the negation of one.
  bool endsInCircuit(const clang::BinaryOperator *circuit) const;
  std::optional<bool> constantTruth(const clang::Expr *condition) const;

private:
  void visit(clang::Stmt *node);
  void visitChildren(clang::Stmt *node);
  void noteLambdaVariable(const clang::Decl *decl);
  void markTest(clang::Stmt *node);
  void markBranch(clang::Stmt *node, clang::Expr *condition, clang::SourceLocation where);
  SiteId markLogic(clang::Stmt *&slot, SiteId root);
  SiteId markCircuit(clang::BinaryOperator *circuit, SiteId root);
  void markSwitch(clang::SwitchStmt *statement);
  void markChild(clang::Stmt *&slot);
  SiteId markLoop(clang::Stmt *loop);
  void markLabel(clang::LabelStmt *label);
  SiteId addSite(SourceSite::Kind kind, clang::SourceLocation where, Fingerprint fingerprint);
  uint64_t regionKey(const clang::Stmt *node);

  using SiteMap = llvm::DenseMap<const clang::Stmt *, SiteId>;
  static SiteId find(const SiteMap &map, const clang::Stmt *node) {
    const auto found = map.find(node);
    return found == map.end() ? NoSite : found->second;
  }

  clang::ASTContext &context;
  SourceSites &sites;
  Fingerprinter fingerprints;
  llvm::SmallVector<clang::Stmt *, 64> pending;
  // The instances of a template share the nodes that do not depend on its arguments, so these three
  // keep a node from being marked twice.
  llvm::DenseSet<const clang::Stmt *> done;
  llvm::DenseSet<const clang::Stmt *> parents; // Statements whose child loops are marked.
  SiteMap nodeSites;
  SiteMap regionSites;
  llvm::DenseSet<const clang::Stmt *> nestedCircuits; // For endsInCircuit.
  llvm::DenseSet<const clang::LabelDecl *> gotoTargets;
  llvm::SmallVector<clang::LabelStmt *> labels;
  llvm::DenseSet<const clang::Stmt *> results; // Labels on a statement expression's value.
};

} // namespace instr
#endif
