#include "link/link_pipeline.h"

#include "annotate/irreducible.h"
#include "annotate/keep_trips.h"
#include "link/allocation_sites.h"
#include "link/before_gold.h"
#include "support/remark_hotness.h"
#include "support/run_once_pass.h"
#include "transform/after_inlining.h"

#include <llvm/Passes/PassBuilder.h>
#include <llvm/Transforms/IPO/ArgumentPromotion.h>
#include <llvm/Transforms/IPO/FunctionAttrs.h>
#include <llvm/Transforms/IPO/GlobalDCE.h>
#include <llvm/Transforms/IPO/InferFunctionAttrs.h>
#include <llvm/Transforms/Scalar/SROA.h>

using namespace llvm;

namespace instr {
namespace {

// LLVM's full LTO expects each file to be vectorised already, and after inlining runs few passes.
// Our IR stops short of the vectoriser, so the whole program goes through ThinLTO's longer
// pipeline.
void addWholeProgramPasses(PassBuilder &builder, ModulePassManager &passes,
                           OptimizationLevel level) {
  passes.addPass(GlobalDCEPass(/*InLTOPostLink=*/true));
  passes.addPass(InferFunctionAttrsPass());
  CGSCCPassManager promotion;
  promotion.addPass(PostOrderFunctionAttrsPass());
  promotion.addPass(ArgumentPromotionPass());
  promotion.addPass(createCGSCCToFunctionPassAdaptor(SROAPass(SROAOptions::ModifyCFG)));
  passes.addPass(createModuleToPostOrderCGSCCPassAdaptor(std::move(promotion)));
  passes.addPass(builder.buildThinLTODefaultPipeline(level, /*ImportSummary=*/nullptr));
}

} // namespace

void addLinkPasses(PassBuilder &builder) {
  spareLoopPassesHotness(builder);
  keepTripCounts(builder);
  solveIrreducibleCounts();
  builder.registerPipelineParsingCallback([&builder](StringRef name, ModulePassManager &passes,
                                                     ArrayRef<PassBuilder::PipelineElement>) {
    if (name == "instr-allocation-sites") {
      passes.addPass(RunOncePass(useSmallBlockEntries));
      return true;
    }
    if (name == "instr-before-gold") {
      passes.addPass(RunOncePass([&builder](Module &module, ModuleAnalysisManager &analyses) {
        prepareForGold(module, analyses, builder);
      }));
      return true;
    }
    if (name != "instr-whole-program<O2>" && name != "instr-whole-program<O3>")
      return false;
    addWholeProgramPasses(builder, passes,
                          name.contains("O3") ? OptimizationLevel::O3 : OptimizationLevel::O2);
    return true;
  });
  const auto adding = [](auto action) {
    return [action](ModulePassManager &passes, auto...) { passes.addPass(RunOncePass(action)); };
  };
  builder.registerOptimizerEarlyEPCallback(adding(prepareVectorising));
  builder.registerOptimizerLastEPCallback(adding(finishOptimising));
  builder.registerFullLinkTimeOptimizationLastEPCallback(adding(finishOptimising));
}

} // namespace instr
