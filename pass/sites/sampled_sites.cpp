#include "sites/sampled_sites.h"

#include "sites/cursor_steps.h"
#include "sites/load_chains.h"
#include "sites/pointer_chase.h"
#include "support/hash.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace instr {
namespace {

// The number of sampled arguments is limited, because each costs a test at every call.
constexpr unsigned MaxArguments = 2;

void addLoopEdges(LoopSite &site, const LoopInfo &loops) {
  if (site.trips.size() != 1 || site.arrivals.size() != 1)
    return;
  const Loop *loop = loops.getLoopFor(site.trips[0]->getParent());
  if (!loop || !loop->isInnermost() || loop->contains(site.arrivals[0]))
    return;
  for (BasicBlock *block : loop->blocks()) {
    Instruction *terminator = block->getTerminator();
    if (loop->isLoopLatch(block))
      site.latches.push_back(terminator);
    if (!isa<BranchInst, SwitchInst>(terminator))
      continue;
    for (unsigned i = 0; i < terminator->getNumSuccessors(); i++)
      if (const BasicBlock *next = terminator->getSuccessor(i);
          !loop->contains(next) && !isa<UnreachableInst>(next->getTerminator()))
        site.exits.emplace_back(terminator, i);
  }
}

// The uses within loops that would become cheaper if `value` were a constant.
unsigned countGains(const Value *value, const LoopInfo &loops) {
  unsigned gains = 0;
  for (const Use &use : value->uses()) {
    const auto *user = cast<Instruction>(use.getUser());
    if (isa<CastInst>(user))
      gains += countGains(user, loops);
    else if (loops.getLoopFor(user->getParent()))
      gains +=
          isa<CmpInst, MemIntrinsic, IntrinsicInst>(user) || user->isIntDivRem() ||
          user->isShift() ||
          is_contained({Instruction::Mul, Instruction::FMul, Instruction::FDiv, Instruction::Xor},
                       user->getOpcode());
  }
  return gains;
}

// Clang keeps an argument in a variable. It is of interest only if nothing else is stored there.
unsigned worthOf(const Argument &argument, const LoopInfo &loops) {
  const Type *type = argument.getType();
  if (!(type->isFloatTy() || type->isDoubleTy() ||
        (type->isIntegerTy() && type->getIntegerBitWidth() <= 64)))
    return 0;
  const Value *stored = &argument;
  while (stored->hasOneUse() && isa<CastInst>(stored->user_back()))
    stored = stored->user_back();
  const auto *store = stored->hasOneUse() ? dyn_cast<StoreInst>(stored->user_back()) : nullptr;
  if (!store || !isa<AllocaInst>(store->getPointerOperand()))
    return 0;
  unsigned worth = 0;
  for (const User *user : store->getPointerOperand()->users()) {
    if (isa<LoadInst>(user))
      worth += countGains(user, loops);
    else if (user != store)
      return 0;
  }
  return worth;
}

void addArguments(SiteLists &sites, const LoopInfo &loops, Compilation &compilation) {
  SmallVector<std::pair<unsigned, Argument *>> ranked;
  for (Argument &argument : sites.function.args())
    if (const unsigned worth = worthOf(argument, loops))
      ranked.emplace_back(worth, &argument);
  llvm::sort(ranked, [](const auto &a, const auto &b) {
    return a.first != b.first ? a.first > b.first : a.second->getArgNo() < b.second->getArgNo();
  });

  const DISubprogram *program = sites.function.getSubprogram();
  const fb_position position{compilation.pathOf(program ? program->getFile() : nullptr),
                             program ? program->getLine() : 0, 0};
  for (const auto &[worth, argument] : ArrayRef(ranked).take_front(MaxArguments)) {
    const char *kind = compilation.save((Twine(argument->getType()->isIntegerTy() ? "" : "float ") +
                                         "argument " + Twine(argument->getArgNo() + 1))
                                            .str());
    sites.samples.push_back(
        {{Hash().add(kind).value(), position}, SampleSite::ArgumentValue, argument, kind});
  }
}

bool comparesStrings(const CallSite &site) {
  const CallBase &call = *site.call;
  const StringRef name = site.callee;
  const bool bounded = name == "strncmp" || name == "memcmp" || name == "bcmp";
  return (bounded || name == "strcmp") && isa<CallInst>(call) && !call.isMustTailCall() &&
         !call.isNoBuiltin() && call.getCalledFunction() &&
         call.getCalledFunction()->isDeclaration() && call.arg_size() == (bounded ? 3 : 2) &&
         call.getType()->isIntegerTy(32) && call.getArgOperand(0)->getType()->isPointerTy() &&
         call.getArgOperand(1)->getType()->isPointerTy();
}

bool isReal(const Value &value) {
  return value.getType()->isFloatTy() || value.getType()->isDoubleTy();
}

bool isRemainder(const Instruction &instruction) {
  const auto *call = dyn_cast<CallInst>(&instruction);
  const Function *callee = call ? call->getCalledFunction() : nullptr;
  if (!callee)
    return instruction.getOpcode() == Instruction::FRem;
  return callee->getName() == (call->getType()->isFloatTy() ? "fmodf" : "fmod") &&
         callee->isDeclaration() && !call->isNoBuiltin() && !call->isStrictFP() &&
         !call->isMustTailCall() && call->arg_size() == 2 &&
         all_of(call->args(),
                [&](const Use &operand) { return operand->getType() == call->getType(); });
}

void addSample(SiteLists &sites, Compilation &compilation, SampleSite::Fact fact,
               Instruction &subject, const char *kind) {
  sites.samples.push_back(
      {{Hash().add(kind).add(fact).value(), compilation.positionOf(subject.getDebugLoc())},
       fact,
       &subject,
       kind});
}

void addOperations(SiteLists &sites, Compilation &compilation) {
  for (Instruction &instruction : instructions(sites.function)) {
    if (const auto *load = dyn_cast<LoadInst>(&instruction); load && followsLink(*load))
      addSample(sites, compilation, SampleSite::Direction, instruction, "direction");
    else if (advancesCursor(instruction))
      addSample(sites, compilation, SampleSite::UnitStep, instruction, "step of one");
    else if (isReal(instruction) && isRemainder(instruction))
      addSample(sites, compilation, SampleSite::Wholeness, instruction, "whole operands");
    else if (instruction.isIntDivRem() && instruction.getType()->isIntegerTy() &&
             instruction.getType()->getIntegerBitWidth() <= 64 &&
             !isa<Constant>(instruction.getOperand(1)))
      addSample(sites, compilation, SampleSite::Repeats, instruction, "divisor repeats");
  }
}

void addAccesses(SiteLists &sites, const LoopInfo &loops, Compilation &compilation) {
  for (BasicBlock &block : sites.function) {
    if (!loops.getLoopFor(&block))
      continue;
    for (Instruction &instruction : block) {
      const Value *address = getLoadStorePointerOperand(&instruction);
      if (address && address->getType()->getPointerAddressSpace() == 0 &&
          !isa<AllocaInst, Constant>(address->stripInBoundsConstantOffsets()))
        sites.accesses.push_back({{Hash().add(instruction.getOpcodeName()).value(),
                                   compilation.positionOf(instruction.getDebugLoc())},
                                  &instruction});
    }
  }
}

} // namespace

void addSampledSites(SiteLists &sites, Compilation &compilation) {
  for (const CallSite &site : sites.calls)
    if (comparesStrings(site))
      sites.samples.push_back({site, SampleSite::FirstBytes, site.call, "first bytes differ"});
  addOperations(sites, compilation);
  if (sites.loops.empty())
    return;
  const DominatorTree tree(sites.function);
  const LoopInfo loops(tree);
  for (LoopSite &site : sites.loops)
    addLoopEdges(site, loops);
  for (ConditionSite &site : sites.conditions)
    if (const BranchInst *branch = site.marker->branch())
      site.steersLoads = isOnLoadChain(*branch, loops, tree);
  addArguments(sites, loops, compilation);
  addAccesses(sites, loops, compilation);
}

} // namespace instr
