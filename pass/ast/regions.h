// Numbers a function's region counters and hashes its control flow as Clang's CodeGenPGO does, and
// ties each counter to instr's sites. See support/clang_regions.h.
#ifndef INSTR_AST_REGIONS_H
#define INSTR_AST_REGIONS_H

#include "ast/sites.h"

#include <clang/AST/Mangle.h>

namespace instr {

class RegionMapper {
public:
  RegionMapper(clang::ASTContext &context, const SiteMarker &marker, SourceSites &sites)
      : context(context), marker(marker), sites(sites), mangler(context.createMangleContext()) {}

  // The function must have been marked.
  void map(clang::FunctionDecl *function);

private:
  uint64_t keyOf(clang::GlobalDecl variant);

  clang::ASTContext &context;
  const SiteMarker &marker;
  SourceSites &sites;
  std::unique_ptr<clang::MangleContext> mangler;
};

} // namespace instr
#endif
