// Chooses between a branch and a select by how well the condition predicts.
#ifndef INSTR_PREDICTABILITY_H
#define INSTR_PREDICTABILITY_H

#include "location_tags.h"
#include "sites.h"

namespace instr {

class Predictability {
public:
  // Before optimisation. Asks for a select if the condition predicts badly; if it predicts well,
  // keeps its branch, or remembers that until inlining has shown what waits for it.
  void annotate(const ConditionSite &site, const fb_record &record, const Options &options);

  // After optimisation. Turns the selects that would hold up a chain of loads back into branches.
  void restoreBranches(llvm::Function &function) const;

  // The conditions are remembered by their source positions.
  bool needsPositions() const { return !missRates.empty(); }

private:
  const double *missRateOf(const llvm::Value *condition) const;

  LocationTags<double> missRates;
};

} // namespace instr
#endif
