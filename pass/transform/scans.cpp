// The loop itself stays as it is. On one edge to its header, new vector code counts how many of the
// coming iterations would only step past an element, and advances the induction variables by that
// many. The loop still runs every iteration that does anything else, so too small a count does no
// harm.
//
// The vector loads read bytes that the loop would not, but only in a page where the loop reads one.
#include "transform/scans.h"

#include "annotate/weights.h"
#include "support/remark.h"
#include "support/sanitizers.h"
#include "transform/pages.h"
#include "transform/scan_shape.h"

#include <llvm/Analysis/BlockFrequencyInfo.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ProfDataUtils.h>
#include <llvm/TargetParser/Triple.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include <cmath>

using namespace llvm;

namespace instr {
namespace {

constexpr uint64_t VectorBytes = 16;
// The shortest average runs that gain from a vector step, for a search and for a comparison. A
// vector holds fewer of wider elements, so each further byte of theirs takes a longer run.
constexpr double MinSearchLength = 6;
constexpr double LengthPerByte = 2;
constexpr double MinMatchLength = 3;
constexpr size_t MaxRanges = 6;

// `size` consecutive byte values from `first` on, modulo 256.
struct ByteRange {
  uint8_t first;
  uint8_t size;
};

SmallVector<ByteRange> rangesOf(const std::bitset<256> &bytes) {
  SmallVector<ByteRange> ranges;
  for (unsigned byte = 0; byte < bytes.size(); byte++) {
    if (!bytes[byte] || bytes[static_cast<uint8_t>(byte - 1)])
      continue;
    ByteRange &range = ranges.emplace_back(ByteRange{static_cast<uint8_t>(byte), 1});
    while (bytes[static_cast<uint8_t>(byte + range.size)])
      range.size++;
  }
  return ranges;
}

// Emits the code that skips iterations.
class Skipper {
public:
  // `edge` is an empty basic block on an edge to the loop's header.
  Skipper(const Scan &scan, BasicBlock *edge)
      : scan(scan), laneCount(VectorBytes / scan.elementSize()), edge(edge),
        join(edge->splitBasicBlock(edge->getTerminator())), wide(newBlock()),
        builder(edge->getContext()) {
    edge->getTerminator()->eraseFromParent();
    builder.SetInsertPoint(edge);
    builder.SetCurrentDebugLocation(scan.loads[0]->getDebugLoc());
  }

  void run() {
    Value *bound = tripsLeft();
    Value *trips = scan.loads.size() == 2 ? countEqual(bound) : countUnwanted(bound);
    for (PHINode *phi : scan.carried)
      phi->setIncomingValueForBlock(join, lastByte(*phi, trips));
    for (const auto &[phi, step] : scan.steps) {
      if (step == 0)
        continue;
      Value *first = phi->getIncomingValueForBlock(join);
      Value *distance = builder.CreateMul(trips, builder.getInt64(step));
      phi->setIncomingValueForBlock(
          join,
          phi->getType()->isPointerTy()
              ? builder.CreatePtrAdd(first, distance)
              : builder.CreateAdd(first, builder.CreateSExtOrTrunc(distance, phi->getType())));
    }
  }

private:
  BasicBlock *newBlock() {
    return BasicBlock::Create(edge->getContext(), "", edge->getParent(), join);
  }

  // Emits the value that `value` will have in the next iteration, if that takes the usual path.
  Value *ahead(Value *value) {
    value = scan.resolve(value);
    if (scan.loop->isLoopInvariant(value))
      return builder.CreateFreeze(value);
    if (const auto *phi = dyn_cast<PHINode>(value))
      return builder.CreateFreeze(phi->getIncomingValueForBlock(join));
    Instruction *copy = cast<Instruction>(value)->clone();
    copy->dropPoisonGeneratingFlags();
    for (Use &operand : copy->operands())
      operand = isa<ConstantInt>(operand) ? operand.get() : ahead(operand);
    return builder.Insert(copy);
  }

  Value *asNumber(Value *value) {
    return value->getType()->isPointerTy() ? builder.CreatePtrToInt(value, builder.getInt64Ty())
                                           : value;
  }

  Value *least(Value *a, Value *b) { return builder.CreateBinaryIntrinsic(Intrinsic::umin, a, b); }

  // Emits the number of iterations before the nearest bound. Returns null if there is no bound.
  Value *tripsLeft() {
    Value *fewest = nullptr;
    for (const Scan::Bound &bound : scan.bounds) {
      Value *moving = asNumber(ahead(bound.moving));
      Value *limit = asNumber(ahead(bound.limit));
      Value *gap =
          bound.step > 0 ? builder.CreateSub(limit, moving) : builder.CreateSub(moving, limit);
      if (bound.predicate != CmpInst::ICMP_NE)
        gap = builder.CreateSelect(builder.CreateICmp(bound.predicate, moving, limit), gap,
                                   Constant::getNullValue(gap->getType()));
      gap = builder.CreateZExt(gap, builder.getInt64Ty());
      if (std::abs(bound.step) > 1)
        gap = builder.CreateUDiv(gap, builder.getInt64(std::abs(bound.step)));
      fewest = fewest ? least(fewest, gap) : gap;
    }
    return fewest;
  }

  // The load is volatile because it may reach outside the object, which LLVM must not exploit.
  Value *loadLanes(Value *start, Value *position, uint64_t alignment) {
    Type *element = scan.loads[0]->getType();
    return builder.CreateFreeze(builder.CreateAlignedLoad(
        FixedVectorType::get(element, laneCount), builder.CreateGEP(element, start, position),
        Align(alignment), /*isVolatile=*/true));
  }

  // Emits what `value` is for each of the elements in `lanes`.
  Value *inLanes(Value *value, Value *lanes) {
    value = scan.resolve(value);
    if (value == scan.loads[0])
      return lanes;
    if (scan.loop->isLoopInvariant(value))
      return builder.CreateVectorSplat(laneCount, isa<ConstantInt>(value) ? value : ahead(value));
    Instruction *copy = cast<Instruction>(value)->clone();
    copy->dropPoisonGeneratingFlags();
    copy->mutateType(FixedVectorType::get(value->getType(), laneCount));
    for (Use &operand : copy->operands())
      operand = inLanes(operand, lanes);
    return builder.Insert(copy);
  }

  Value *bitsOf(Value *lanes) {
    return builder.CreateZExt(builder.CreateBitCast(lanes, builder.getIntNTy(laneCount)),
                              builder.getInt64Ty());
  }

  // `position` plus the index of the lowest set bit, or plus `laneCount` if no bit is set.
  Value *firstOf(Value *bits, Value *position) {
    return builder.CreateAdd(
        position, builder.CreateBinaryIntrinsic(
                      Intrinsic::cttz, builder.CreateOr(bits, 1U << laneCount), builder.getTrue()));
  }

  void repeatIf(Value *condition) {
    setCounts(*builder.CreateCondBr(condition, wide, join),
              {static_cast<uint64_t>(scan.length), 2 * laneCount});
  }

  void enterIf(Value *condition, BasicBlock *block) {
    builder.CreateCondBr(condition, block, join,
                         MDBuilder(builder.getContext()).createLikelyBranchWeights());
    builder.SetInsertPoint(block);
  }

  PHINode *newPhi(Value *first, BasicBlock *from) {
    PHINode *phi = builder.CreatePHI(builder.getInt64Ty(), 2);
    phi->addIncoming(first, from);
    return phi;
  }

  Value *joinResults(Value *found, Value *otherwise, BasicBlock *from) {
    BasicBlock *last = builder.GetInsertBlock();
    builder.SetInsertPoint(join, join->begin());
    PHINode *result = newPhi(found, last);
    result->addIncoming(otherwise, from);
    return result;
  }

  Value *staysInPage(Value *start, Value *position) {
    return liesInOnePage(builder, builder.CreateAdd(asNumber(start), position), VectorBytes);
  }

  // Counts the leading bytes in which two strings agree. Their loads cannot both be aligned, so it
  // stops early where a load would pass the bound or cross into another page.
  Value *countEqual(Value *bound) {
    Value *left = ahead(scan.loads[0]->getPointerOperand());
    Value *right = ahead(scan.loads[1]->getPointerOperand());
    builder.CreateBr(wide);
    builder.SetInsertPoint(wide);
    PHINode *position = newPhi(builder.getInt64(0), edge);
    Value *fits =
        builder.CreateICmpUGE(builder.CreateSub(bound, position), builder.getInt64(laneCount));
    fits = builder.CreateAnd(fits, staysInPage(left, position));
    enterIf(builder.CreateAnd(fits, staysInPage(right, position)), newBlock());
    Value *leftLanes = loadLanes(left, position, 1);
    Value *differences = bitsOf(builder.CreateICmpNE(leftLanes, loadLanes(right, position, 1)));
    Value *found = firstOf(differences, position);
    position->addIncoming(builder.CreateAdd(position, builder.getInt64(laneCount)),
                          builder.GetInsertBlock());
    repeatIf(builder.CreateIsNull(differences));
    return joinResults(found, position, wide);
  }

  Value *stopsIn(Value *lanes, ArrayRef<Value *> sought) {
    const auto splat = [&](uint8_t byte) { return ConstantInt::get(lanes->getType(), byte); };
    SmallVector<Value *> stops;
    for (Value *byte : sought)
      stops.push_back(builder.CreateICmpEQ(lanes, byte));
    for (const ByteRange &range : rangesOf(scan.stops))
      stops.push_back(range.size == 1
                          ? builder.CreateICmpEQ(lanes, splat(range.first))
                          : builder.CreateICmpULT(builder.CreateSub(lanes, splat(range.first)),
                                                  splat(range.size)));
    for (const auto &[test, holds] : scan.tests)
      stops.push_back(holds ? builder.CreateNot(inLanes(test, lanes)) : inLanes(test, lanes));
    return bitsOf(builder.CreateOr(stops));
  }

  // Counts the elements before the first stop, with aligned loads, which never cross a page. If a
  // phi carries the last byte into the next iteration to be tested there, the search starts at that
  // byte.
  Value *countUnwanted(Value *bound) {
    const int64_t behind = scan.carried.empty() ? 0 : 1;
    start =
        builder.CreatePtrAdd(ahead(scan.loads[0]->getPointerOperand()), builder.getInt64(-behind));
    SmallVector<Value *> sought;
    for (Value *value : scan.sought)
      sought.push_back(builder.CreateVectorSplat(
          laneCount, builder.CreateTrunc(ahead(value), builder.getInt8Ty())));
    Value *offset = builder.CreateLShr(builder.CreateAnd(asNumber(start), VectorBytes - 1),
                                       Log2_64(scan.elementSize()));
    Value *firstPosition = builder.CreateNeg(offset);
    Value *firstLanes = builder.CreateShl(builder.getInt64(-1), offset);
    // x86 lets a program misalign its elements, which would then not fit the lanes.
    Value *fits =
        scan.elementSize() == 1
            ? builder.getTrue()
            : builder.CreateIsNull(builder.CreateAnd(asNumber(start), scan.elementSize() - 1));
    enterIf(bound ? builder.CreateAnd(builder.CreateIsNotNull(bound), fits) : fits, wide);

    PHINode *position = newPhi(firstPosition, edge);
    PHINode *wanted = newPhi(firstLanes, edge);
    Value *stops = stopsIn(loadLanes(start, position, VectorBytes), sought);
    // The bound gets a bit among the stops. No result then depends on the bytes beyond it, which
    // Valgrind would report as a use of undefined values.
    if (bound)
      stops = builder.CreateOr(
          stops, builder.CreateShl(builder.getInt64(1), least(builder.CreateSub(bound, position),
                                                              builder.getInt64(laneCount + 1))));
    stops = builder.CreateAnd(stops, wanted);
    Value *found = firstOf(stops, position);
    position->addIncoming(builder.CreateAdd(position, builder.getInt64(laneCount)), wide);
    wanted->addIncoming(builder.getInt64(-1), wide);
    repeatIf(
        builder.CreateIsNull(builder.CreateAnd(stops, maskTrailingOnes<uint64_t>(laneCount + 1))));

    Value *trips = joinResults(found, builder.getInt64(0), edge);
    return behind ? builder.CreateBinaryIntrinsic(Intrinsic::usub_sat, trips, builder.getInt64(1))
                  : trips;
  }

  Value *lastByte(const PHINode &phi, Value *trips) {
    Value *byte = builder.CreateLoad(builder.getInt8Ty(), builder.CreatePtrAdd(start, trips));
    return builder.CreateIntCast(byte, phi.getType(),
                                 isa<SExtInst>(scan.resolve(phi.getIncomingValueForBlock(join))));
  }

  const Scan &scan;
  const uint64_t laneCount;
  BasicBlock *const edge;
  BasicBlock *const join;
  BasicBlock *const wide;
  IRBuilder<> builder;
  Value *start = nullptr;
};

// A sanitizer would report the bytes that are read beyond an object.
bool mayReadWide(Function &function, FunctionAnalysisManager &analyses) {
  const Triple target(function.getParent()->getTargetTriple());
  return target.getArch() == Triple::x86_64 && !target.isX32() &&
         analyses.getResult<TargetIRAnalysis>(function).getRegisterBitWidth(
             TargetTransformInfo::RGK_FixedWidthVector) >= 8 * VectorBytes &&
         !function.getFnAttribute("target-features").getValueAsString().contains("-sse2") &&
         !function.hasFnAttribute(Attribute::NoImplicitFloat) && !checksAccesses(function);
}

// The source of the edge on which to skip, or null if skipping does not pay. A search skips on the
// back edge, as it always reaches the next stop. A comparison can give up early and would then do
// so in every iteration, so it skips only on entry to the loop.
BasicBlock *skippingEdge(const Scan &scan) {
  if (scan.loads.size() == 2)
    return scan.length >= MinMatchLength ? scan.loop->getLoopPredecessor() : nullptr;
  const bool pays =
      scan.length >=
          MinSearchLength + LengthPerByte * static_cast<double>(scan.elementSize() - 1) &&
      !scan.stops.all() &&
      rangesOf(scan.stops).size() + scan.sought.size() + scan.tests.size() <= MaxRanges;
  return pays ? scan.path.back() : nullptr;
}

// The loop will now take its usual path about once before each stop, not `length` times.
void shortenUsualPath(const Scan &scan) {
  for (const auto [step, block] : enumerate(scan.path)) {
    const BasicBlock *usual = scan.path[(step + 1) % scan.path.size()];
    SmallVector<uint32_t> weights;
    if (!extractBranchWeights(*block->getTerminator(), weights))
      continue;
    SmallVector<uint64_t> counts;
    for (const auto [weight, next] : zip(weights, successors(block)))
      counts.push_back(next == usual ? static_cast<uint64_t>(std::ceil(weight / scan.length))
                                     : weight);
    setCounts(*block->getTerminator(), counts);
  }
}

bool widen(Loop &loop, const BranchProbabilityInfo &probabilities) {
  const std::optional<Scan> scan = findScan(loop, probabilities);
  BasicBlock *from = scan ? skippingEdge(*scan) : nullptr;
  if (!from || !isa<BranchInst, SwitchInst>(from->getTerminator()) ||
      !loop.getHeader()->canSplitPredecessors() || loop.getHeader()->isEHPad())
    return false;
  remark(*scan->loads[0], "scans",
         "looks at {0} bytes at once, as it passed {1:F0} in a row on average", VectorBytes,
         scan->length * static_cast<double>(scan->elementSize()));
  shortenUsualPath(*scan);
  Skipper(*scan, SplitBlockPredecessors(loop.getHeader(), from, "")).run();
  return true;
}

} // namespace

void widenScans(Function &function, FunctionAnalysisManager &analyses, uint64_t hotCount) {
  if (!mayReadWide(function, analyses))
    return;
  SmallVector<Loop *> hot;
  for (Loop *loop : analyses.getResult<LoopAnalysis>(function).getLoopsInPreorder())
    if (loop->isInnermost() && analyses.getResult<BlockFrequencyAnalysis>(function)
                                       .getBlockProfileCount(loop->getHeader())
                                       .value_or(0) >= hotCount)
      hot.push_back(loop);
  // Innermost loops share no basic block, so changing one leaves the others' analyses valid.
  bool changed = false;
  for (Loop *loop : hot)
    changed |= widen(*loop, analyses.getResult<BranchProbabilityAnalysis>(function));
  if (changed)
    analyses.invalidate(function, PreservedAnalyses::none());
}

} // namespace instr
