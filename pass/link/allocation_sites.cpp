#include "link/allocation_sites.h"

#include "abi/allocator_abi.h"
#include "support/pending.h"
#include "support/remark.h"
#include "support/run_once_pass.h"

#include <llvm/Analysis/BlockFrequencyInfo.h>
#include <llvm/Analysis/MemoryBuiltins.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace instr {
namespace {

// A few stores clear a block of this size sooner than a call of memset does.
constexpr uint64_t LargestClearedInline = 256;
constexpr uint64_t LargestSmall = INSTR_LARGEST_SMALL;
constexpr uint64_t FewestAllocations = 100;

struct AllocationSite {
  CallBase *call;
  LibFunc function;
  uint64_t size;
};

std::optional<AllocationSite> asSmallAllocation(Instruction &instruction,
                                                const TargetLibraryInfo &library) {
  auto *call = dyn_cast<CallBase>(&instruction);
  LibFunc function{};
  if (!call || call->isMustTailCall() || !library.getLibFunc(*call, function) ||
      !is_contained({LibFunc_malloc, LibFunc_calloc, LibFunc_Znwm}, function))
    return std::nullopt;
  const std::optional<APInt> size = getAllocSize(call, &library);
  const bool clears = function == LibFunc_calloc;
  if (!size || size->isZero() || size->ugt(clears ? LargestClearedInline : LargestSmall) ||
      (clears && !isa<CallInst>(call)))
    return std::nullopt;
  return AllocationSite{call, function, size->getZExtValue()};
}

void findSites(Function &function, FunctionAnalysisManager &analyses,
               SmallVectorImpl<AllocationSite> &sites) {
  const auto &library = analyses.getResult<TargetLibraryAnalysis>(function);
  for (Instruction &instruction : instructions(function)) {
    const std::optional<AllocationSite> site = asSmallAllocation(instruction, library);
    if (!site)
      continue;
    const auto &counts = analyses.getResult<BlockFrequencyAnalysis>(function);
    const uint64_t count = counts.getBlockProfileCount(instruction.getParent()).value_or(0);
    if (count < FewestAllocations)
      continue;
    remark(instruction, "allocator",
           "an estimated {0} blocks of {1} bytes come from the entry for small ones", count,
           site->size);
    sites.push_back(*site);
  }
}

void redirect(const AllocationSite &site) {
  CallBase *call = site.call;
  IRBuilder<> builder(call);
  const bool isNew = site.function == LibFunc_Znwm;
  FunctionCallee entry = call->getModule()->getOrInsertFunction(
      isNew ? INSTR_NEW_SMALL : INSTR_MALLOC_SMALL, builder.getPtrTy(), builder.getInt64Ty());
  cast<Function>(entry.getCallee())->setVisibility(GlobalValue::HiddenVisibility);
  Value *rounded = builder.getInt64(alignTo(site.size, INSTR_BLOCK_ALIGNMENT));
  if (site.function != LibFunc_calloc) {
    call->setCalledFunction(entry);
    call->setArgOperand(0, rounded);
    return;
  }
  Value *block = builder.CreateCall(entry, rounded);
  Instruction *found =
      SplitBlockAndInsertIfThen(builder.CreateIsNotNull(block), call, false,
                                MDBuilder(call->getContext()).createLikelyBranchWeights());
  IRBuilder<>(found).CreateMemSetInline(block, Align(INSTR_BLOCK_ALIGNMENT), builder.getInt8(0),
                                        rounded);
  call->replaceAllUsesWith(block);
  call->eraseFromParent();
}

} // namespace

void useSmallBlockEntries(Module &module, ModuleAnalysisManager &analyses) {
  FunctionAnalysisManager &ofFunctions = functionAnalyses(module, analyses);
  SmallVector<AllocationSite> sites;
  for (Function &function : module)
    if (isForSpeed(function))
      findSites(function, ofFunctions, sites);
  for_each(sites, redirect);
}

} // namespace instr
