#include "transform/fast_paths.h"

#include "support/pending.h"
#include "support/remark.h"
#include "support/run_once_pass.h"
#include "support/sanitizers.h"
#include "support/target_features.h"
#include "transform/comparators.h"
#include "transform/fast_path_code.h"
#include "transform/library_calls.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/BlockFrequencyInfo.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ProfileSummaryInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/TargetParser/Triple.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace instr {
namespace {

constexpr uint64_t FewestLibraryCalls = 50;
constexpr size_t LongestConstantText = 4;

struct LibraryCall {
  CallBase *call;
  const LibraryFastPath *path;
  uint64_t count;
  bool isHot;
  Function *comparator; // Null unless the call has one.
};

bool suitsFastPaths(const Function &function) {
  const Triple target(function.getParent()->getTargetTriple());
  return target.getArch() == Triple::x86_64 && target.isOSLinux() &&
         target.getEnvironment() == Triple::GNU && !isX86Without(function, "sse2") &&
         !checksAccesses(function) && !function.hasFnAttribute(Attribute::StrictFP) &&
         !function.hasFnAttribute("no-builtins") &&
         !function.hasFnAttribute(Attribute::NoImplicitFloat);
}

// The name of the function that `call` will reach, if it is a plain call.
StringRef symbolOf(const CallBase &call) {
  if (const auto *copy = dyn_cast<MemTransferInst>(&call);
      copy && !copy->isVolatile() && !isa<Constant>(copy->getLength())) {
    if (copy->getIntrinsicID() == Intrinsic::memcpy)
      return "memcpy";
    if (copy->getIntrinsicID() == Intrinsic::memmove)
      return "memmove";
  }
  const Function *callee = call.getCalledFunction();
  return callee && !call.isNoBuiltin() && !call.isMustTailCall() && !call.hasOperandBundles() &&
                 call.getCallingConv() == CallingConv::C
             ? callee->getName()
             : "";
}

// What is not known here is found out when the program starts; see library/startup.c.
bool isProgramsOwn(const Module &module, StringRef symbol) {
  const GlobalValue *value = module.getNamedValue(symbol);
  // Without PIC, every function counts as local.
  return value && (!value->isDeclarationForLinker() ||
                   (value->isDSOLocal() && module.getPICLevel() != PICLevel::NotPIC));
}

bool meetsCondition(const CallBase &call, const LibraryFastPath &path) {
  StringRef text;
  switch (path.condition) {
  case LibraryFastPath::SignOnly:
    // LLVM expands a comparison of constant size by itself.
    return usesOnlySign(call) && !(is_contained({"memcmp", "bcmp"}, path.symbol) &&
                                   call.arg_size() == 3 && isa<Constant>(call.getArgOperand(2)));
  case LibraryFastPath::ConstantText:
    return call.arg_size() > 1 && call.getArgOperand(1)->getType()->isPointerTy() &&
           getConstantStringInfo(call.getArgOperand(1), text) && text.size() <= LongestConstantText;
  case LibraryFastPath::Comparator:
    return inlinableComparator(call) != nullptr;
  case LibraryFastPath::Always:
    break;
  }
  return true;
}

uint64_t entryCountOf(const Function &function) {
  const std::optional<Function::ProfileCount> count = function.getEntryCount();
  return count ? count->getCount() : 0;
}

void findLibraryCalls(Function &function, FunctionAnalysisManager &analyses, uint64_t hotCount,
                      SmallVectorImpl<LibraryCall> &found) {
  for (Instruction &instruction : instructions(function)) {
    auto *call = dyn_cast<CallBase>(&instruction);
    const LibraryFastPath *path = call ? fastPathOf(symbolOf(*call)) : nullptr;
    if (!path || function.hasFnAttribute(("no-builtin-" + path->symbol).str()) ||
        isProgramsOwn(*function.getParent(), path->symbol) || !meetsCondition(*call, *path))
      continue;
    const auto &counts = analyses.getResult<BlockFrequencyAnalysis>(function);
    uint64_t count = counts.getBlockProfileCount(call->getParent()).value_or(0);
    Function *comparator =
        path->condition == LibraryFastPath::Comparator ? inlinableComparator(*call) : nullptr;
    if (count && comparator)
      count = entryCountOf(*comparator);
    const bool isHot = count >= std::max(hotCount / path->saving, FewestLibraryCalls);
    // Another input may make any loop hot, and a fast path that is shared costs a call few bytes.
    if (isHot || (path->saving >= LibraryFastPath::SharedSaving &&
                  analyses.getResult<LoopAnalysis>(function).getLoopFor(call->getParent())))
      found.push_back({call, path, count, isHot, comparator});
  }
}

// A program may declare a function of the same name in another way.
bool hasSameType(const CallBase &call, const Function &fast) {
  if (!isa<IntrinsicInst>(call))
    return call.getFunctionType() == fast.getFunctionType();
  return all_of(fast.args(), [&](const Argument &parameter) {
    return call.getArgOperand(parameter.getArgNo())->getType() == parameter.getType();
  });
}

// Gives `call` a basic block of its own. Returns the one in which the program goes on, which has no
// other predecessor.
BasicBlock *isolate(CallBase &call) {
  BasicBlock *block = call.getParent()->splitBasicBlock(&call);
  auto *invoke = dyn_cast<InvokeInst>(&call);
  if (!invoke)
    return block->splitBasicBlock(call.getNextNode());
  BasicBlock *next = invoke->getNormalDest();
  BasicBlock *edge = BasicBlock::Create(call.getContext(), "", call.getFunction(), next);
  BranchInst::Create(next, edge);
  next->replacePhiUsesWith(block, edge);
  invoke->setNormalDest(edge);
  return edge;
}

// `comparator` is null unless the call has one.
void addFastPath(CallBase &call, Function &fast, GlobalVariable &enabled, Function *comparator) {
  BasicBlock *head = call.getParent();
  BasicBlock *tail = isolate(call);
  BasicBlock *slow = call.getParent();
  BasicBlock *attempt = BasicBlock::Create(call.getContext(), "", call.getFunction(), slow);
  head->getTerminator()->eraseFromParent();
  IRBuilder<> builder(head);
  builder.SetCurrentDebugLocation(call.getDebugLoc());
  MDNode *likely = MDBuilder(call.getContext()).createBranchWeights(100, 1);
  builder.CreateCondBr(builder.CreateIsNotNull(builder.CreateLoad(builder.getInt8Ty(), &enabled)),
                       attempt, slow, likely);

  builder.SetInsertPoint(attempt);
  SmallVector<Value *> arguments(call.args());
  if (!fast.isVarArg())
    arguments.truncate(fast.arg_size());
  CallInst *result = builder.CreateCall(&fast, arguments);
  if (fast.isVarArg()) {
    for (unsigned i = fast.arg_size(); i < call.arg_size(); i++)
      result->setAttributes(result->getAttributes().addParamAttributes(
          call.getContext(), i,
          AttrBuilder(call.getContext(), call.getAttributes().getParamAttrs(i))));
    builder.CreateCondBr(builder.CreateIsNotNeg(result), tail, slow, likely);
  } else {
    builder.CreateBr(tail);
  }
  if (!call.use_empty()) {
    builder.SetInsertPoint(tail, tail->begin());
    PHINode *either = builder.CreatePHI(call.getType(), 2);
    call.replaceAllUsesWith(either);
    either->addIncoming(result, attempt);
    either->addIncoming(&call, slow);
  }
  if (fast.isVarArg())
    return;

  InlineFunctionInfo inlined;
  InlineFunction(*result, inlined);
  SmallVector<CallBase *> others;
  for (CallBase *inner : inlined.InlinedCallSites)
    if (FastPathCode::declines(*inner)) {
      BasicBlock *block = inner->getParent();
      changeToUnreachable(inner);
      ReplaceInstWithInst(block->getTerminator(), BranchInst::Create(slow));
    } else {
      others.push_back(inner);
    }
  // The call may be in the comparator itself, which must be finished before it is copied.
  if (comparator)
    for (CallBase *inner : others)
      specialiseForComparator(*inner, *comparator);
}

std::string readableName(StringRef symbol) {
  const std::string name = demangle(symbol);
  const StringRef function = StringRef(name).split('(').first;
  if (!function.contains("basic_string"))
    return function.str();
  return ("std::string::" + function.rsplit("::").second).str();
}

} // namespace

void addFastPaths(Module &module, ModuleAnalysisManager &analyses) {
  FunctionAnalysisManager &ofFunctions = functionAnalyses(module, analyses);
  const uint64_t hotCount =
      analyses.getResult<ProfileSummaryAnalysis>(module).getOrCompHotCountThreshold();
  SmallVector<LibraryCall> calls;
  for (Function &function : module)
    if (isForSpeed(function) && takePending(function, Transform::Library) &&
        suitsFastPaths(function))
      findLibraryCalls(function, ofFunctions, hotCount, calls);
  SetVector<const LibraryFastPath *> paths;
  for (const LibraryCall &each : calls)
    if (each.isHot)
      paths.insert(each.path);
  erase_if(calls, [&](const LibraryCall &each) { return !paths.contains(each.path); });
  if (calls.empty())
    return;

  // A comparator gets its own fast paths before it is inlined.
  SmallVector<LibraryCall> sorts;
  copy_if(calls, std::back_inserter(sorts),
          [](const LibraryCall &each) { return each.comparator; });
  erase_if(calls, [](const LibraryCall &each) { return each.comparator; });
  calls.append(sorts);
  FastPathCode code(module, paths.getArrayRef());
  SetVector<StringRef> replaced;
  for (const auto &[call, path, count, isHot, comparator] : calls) {
    Function &fast = code.functionOf(*path);
    if (!hasSameType(*call, fast))
      continue;
    if (comparator)
      remark(*call, "library",
             "{0} was called an estimated {1} times, and is inlined into a copy of {2}",
             readableName(comparator->getName()), Times{count}, path->symbol);
    else if (isHot)
      remark(*call, "library", "{0} was called an estimated {1} times, and gets a fast path",
             readableName(path->symbol), Times{count});
    else
      remark(*call, "library", "{0} is in a loop, and shares the fast path of a hot call",
             readableName(path->symbol));
    addFastPath(*call, fast, code.enabled(), comparator);
    replaced.insert(path->symbol);
    ofFunctions.invalidate(*call->getFunction(), PreservedAnalyses::none());
  }
  code.finish(replaced.getArrayRef());
}

} // namespace instr
