#include "ast/consumer.h"

#include "ast/regions.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/DeclFriend.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/Basic/TargetInfo.h>

using namespace clang;

namespace instr {
namespace {

// Clang generates code for an ordinary definition as soon as it is parsed, and for everything else
// at the end of the file. Each function is marked just before that, and no earlier, so that Sema
// never instantiates a template or evaluates a constexpr function that already holds markers.
class MarkingConsumer : public ASTConsumer {
public:
  MarkingConsumer(std::shared_ptr<SourceSites> sites, bool mapsRegions)
      : sites(std::move(sites)), mapsRegions(mapsRegions) {}

  void Initialize(ASTContext &context) override {
    marker.emplace(context, *sites);
    if (mapsRegions && context.getTargetInfo().getCXXABI().isItaniumFamily())
      regions.emplace(context, *marker, *sites);
  }

  bool HandleTopLevelDecl(DeclGroupRef group) override {
    for (Decl *decl : group)
      markIfEmittedNow(decl);
    return true;
  }

  void HandleInlineFunctionDefinition(FunctionDecl *function) override {
    inlineDefinitions.push_back(function);
  }

  void HandleTranslationUnit(ASTContext &context) override {
    if (!context.getDiagnostics().hasErrorOccurred())
      markRemaining(context.getTranslationUnitDecl());
  }

private:
  void markIfEmittedNow(Decl *decl) {
    ASTContext &context = decl->getASTContext();
    if (context.getDiagnostics().hasErrorOccurred())
      return;
    // Clang emits the inline members of a class once the enclosing top-level declaration has ended.
    for (FunctionDecl *function : std::exchange(inlineDefinitions, {}))
      markIfEmittedNow(function);
    if (isa<NamespaceDecl, LinkageSpecDecl, ExportDecl>(decl)) {
      for (Decl *member : cast<DeclContext>(decl)->decls())
        markIfEmittedNow(member);
    } else if (isa<FunctionDecl, VarDecl>(decl) && !decl->isTemplated() && !isInstantiation(decl) &&
               context.DeclMustBeEmitted(decl)) {
      markDefinition(decl);
    }
  }

  static bool isInstantiation(const Decl *decl) {
    if (const auto *variable = dyn_cast<VarDecl>(decl))
      return isTemplateInstantiation(variable->getTemplateSpecializationKind());
    return cast<FunctionDecl>(decl)->isTemplateInstantiation();
  }

  void markRemaining(Decl *decl) {
    if (!walked.insert(decl).second)
      return;
    if (auto *befriended = dyn_cast<FriendDecl>(decl); befriended && befriended->getFriendDecl())
      markRemaining(befriended->getFriendDecl());
    markInstantiations<FunctionTemplateDecl>(decl);
    markInstantiations<ClassTemplateDecl>(decl);
    markInstantiations<VarTemplateDecl>(decl);
    if (decl->isTemplated())
      return;
    if (isa<BlockDecl>(decl) || decl->isUsed() || decl->getASTContext().DeclMustBeEmitted(decl) ||
        mayBeEmittedUnused(decl))
      markDefinition(decl);
    if (auto *scope = dyn_cast<DeclContext>(decl))
      for (Decl *member : scope->decls())
        markRemaining(member);
  }

  // A function that nothing calls is still emitted if it is virtual or the target of an alias.
  static bool mayBeEmittedUnused(const Decl *decl) {
    const auto *function = dyn_cast<FunctionDecl>(decl);
    const auto *method = dyn_cast<CXXMethodDecl>(decl);
    return function && (!function->isInlined() || (method && method->isVirtual()));
  }

  template <class Template> void markInstantiations(Decl *decl) {
    auto *pattern = dyn_cast<Template>(decl);
    if (!pattern)
      return;
    // The list is copied, because the walk may load more instances from a precompiled header.
    for (Decl *instance : SmallVector<Decl *>(pattern->specializations()))
      for (Decl *version : instance->redecls())
        markRemaining(version);
  }

  void markDefinition(Decl *decl) {
    if (!marked.insert(decl).second)
      return;
    if (auto *variable = dyn_cast<VarDecl>(decl)) {
      if (variable->isFileVarDecl() && decl->getLangOpts().CPlusPlus && variable->getInit() &&
          !variable->hasConstantInitialization())
        marker->mark(variable->getInit());
    } else if (auto *function = dyn_cast<FunctionDecl>(decl)) {
      markFunction(function);
    } else if (auto *block = dyn_cast<BlockDecl>(decl)) {
      marker->mark(block->getBody());
    }
  }

  void markFunction(FunctionDecl *function) {
    if (!function->doesThisDeclarationHaveABody() || function->isConsteval())
      return;
    if (auto *constructor = dyn_cast<CXXConstructorDecl>(function))
      for (CXXCtorInitializer *initializer : constructor->inits())
        marker->mark(initializer->getInit());
    marker->mark(function->getBody());
    if (regions)
      regions->map(function);
  }

  std::shared_ptr<SourceSites> sites;
  bool mapsRegions;
  std::optional<SiteMarker> marker;
  std::optional<RegionMapper> regions;
  SmallVector<FunctionDecl *> inlineDefinitions;
  llvm::DenseSet<const Decl *> walked;
  llvm::DenseSet<const Decl *> marked;
};

} // namespace

std::unique_ptr<ASTConsumer> makeMarkingConsumer(std::shared_ptr<SourceSites> sites,
                                                 bool mapsRegions) {
  return std::make_unique<MarkingConsumer>(std::move(sites), mapsRegions);
}

} // namespace instr
