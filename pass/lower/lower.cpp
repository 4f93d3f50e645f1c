// A segment is a run of instructions that all execute equally often: a block, cut at each call that
// may not return. The flow graph has an edge for each segment and for each CFG edge. At a cut, one
// segment leaves for the graph's outside node and the next comes from it, so no call is assumed to
// return.
//
// A probe's count is that of its segment, so it needs no code of its own. A probe on a condition
// needs none either if the edges into or out of its block imply the outcome. Otherwise the
// condition's value is added to a counter.
#include "lower/lower.h"

#include "instrument/frame_slots.h"
#include "instrument/probe_builder.h"
#include "lower/attachment.h"
#include "lower/emit_counters.h"
#include "lower/implied_conditions.h"
#include "lower/samplers.h"
#include "lower/spanning_tree.h"
#include "lower/strip_mine.h"
#include "support/allocas.h"
#include "support/edge_insertion.h"

#include <llvm/Analysis/BlockFrequencyInfo.h>
#include <llvm/Analysis/BranchProbabilityInfo.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace instr {
namespace {

constexpr uint32_t NoEdge = UINT32_MAX;
constexpr double NeverCount = std::numeric_limits<double>::infinity();
// A counter on a critical edge also costs a block and a jump.
constexpr double SplitCost = 3;

// Whether the block has an incoming edge that cannot hold a counter. The flow graph then treats the
// block as entered from outside.
bool hasHiddenEntry(const BasicBlock &block) {
  return block.isEntryBlock() || block.isLandingPad() ||
         any_of(predecessors(&block),
                [](const BasicBlock *from) { return isa<IndirectBrInst>(from->getTerminator()); });
}

// The source function whose first run `function` records on entry. Only a function that must test
// for a shard anyway does so, as the same test serves.
std::optional<uint32_t> stampedFunction(const Function &function,
                                        const InstrumentationState &training) {
  if (!mayComeFirst(function))
    return std::nullopt;
  for (const Instruction &instruction : function.getEntryBlock())
    if (const std::optional<uint32_t> number = probeNumber(instruction))
      if (const uint32_t source = training.probes[*number].function;
          GlobalValue::dropLLVMManglingEscape(training.functions[source].identity.name) ==
          GlobalValue::dropLLVMManglingEscape(function.getName()))
        return source;
  return std::nullopt;
}

// Guesses how often code runs. Unoptimised code is not worth the time that LLVM's analyses take,
// so there only loops and joins make a difference.
class Frequencies {
public:
  Frequencies(Function &function, FunctionAnalysisManager &analyses)
      : loops(analyses.getResult<LoopAnalysis>(function)),
        estimates(function.hasOptNone() ? nullptr
                                        : &analyses.getResult<BlockFrequencyAnalysis>(function)) {}

  double of(const BasicBlock &block) const {
    if (estimates)
      return static_cast<double>(estimates->getBlockFreq(&block).getFrequency());
    return 2 * loops.getLoopDepth(&block) + (block.getSinglePredecessor() ? 1 : 2);
  }

  double chanceOf(const BasicBlock &block, unsigned successor) const {
    if (!estimates)
      return 1;
    const BranchProbability chance = estimates->getBPI()->getEdgeProbability(&block, successor);
    return static_cast<double>(chance.getNumerator()) / BranchProbability::getDenominator();
  }

private:
  const LoopInfo &loops;
  const BlockFrequencyInfo *estimates;
};

// A loop that counts on every trip runs no faster unrolled, and takes longer to compile.
void keepRolled(Function &function, ArrayRef<Count> counts) {
  const LoopInfo loops{DominatorTree(function)};
  SmallPtrSet<const Loop *, 8> seen;
  for (const Count &count : counts)
    if (Loop *loop = loops.getLoopFor(count.position->getParent());
        loop && loop->isInnermost() && seen.insert(loop).second &&
        hasUnrollTransformation(loop) == TM_Unspecified)
      loop->setLoopAlreadyUnrolled();
}

class Lowerer {
public:
  Lowerer(Function &function, FunctionAnalysisManager &analyses, const Lowering &context)
      : function(function), analyses(analyses), context(context),
        body(context.data.newBody(stampedFunction(function, context.training))) {}

  void run() {
    hoistFixedAllocas(function);
    const Frequencies frequencies(function, analyses);
    blocks.reserve(function.size());
    for (BasicBlock &block : function)
      addSegments(block, frequencies.of(block));
    for (BasicBlock &block : function)
      addBranches(block, frequencies);
    for (const Use &use : probes)
      if (probeOf(use).kind == Probe::Compgoto)
        lowerGoto(use);
    graph.solve(body.sums, [&](uint32_t edge) {
      counted.emplace_back(edge, body.sums.inputCount());
      return body.sums.newInput();
    });
    const LoopInfo &loops = analyses.getResult<LoopAnalysis>(function);
    for (const Use &use : probes)
      lower(use, loops);

    // Splitting edges comes last, as it changes the phis that conditions were read from.
    placeProbeCopies();
    for (const auto &[edge, counter] : counted)
      counts.push_back({Count::One, counter, positionOf(places[edge])});
    if (!loops.empty() && !function.hasOptNone()) {
      countByStrips(function, counts, analyses);
      keepRolled(function, counts);
    }
    emitCounts(function, counts, body, context);
    for (const Use &use : probes)
      eraseProbe(*use.probe);
    context.data.add(body);
  }

private:
  // Where an edge's counter would go: before an instruction, or on one of its outgoing edges.
  struct Place {
    Instruction *instruction;
    uint32_t successor;
  };

  struct Block {
    uint32_t entry = SpanningTree::Outside; // Nodes of the flow graph.
    uint32_t exit = SpanningTree::Outside;
    double frequency = 0;
    uint32_t firstSegment = NoEdge; // Edges of the flow graph.
    uint32_t lastSegment = NoEdge;
    uint32_t firstBranch = NoEdge;
    SmallVector<Way, 2> incoming;
  };

  struct Use {
    Instruction *probe;
    uint32_t number;
    uint32_t segment;
  };

  struct ProbeCopy {
    Instruction *probe;
    Place place;
    bool isNeeded; // False if its operand is constant, so that it needs no code.
  };

  static Instruction *positionOf(Place place) {
    return place.successor == NoEdge ? place.instruction
                                     : positionOnEdge(*place.instruction, place.successor);
  }

  const Probe &probeOf(const Use &use) const { return context.training.probes[use.number]; }

  uint32_t addEdge(uint32_t from, uint32_t to, double weight, Place place) {
    places.push_back(place);
    return graph.addEdge(from, to, weight);
  }

  bool cuts(const Instruction &instruction) const {
    return context.returning.mayStop(instruction) && !context.tailCalls.contains(&instruction);
  }

  void addSegments(BasicBlock &block, double frequency) {
    Block &info = blocks[&block];
    info.frequency = frequency;
    Instruction *terminator = block.getTerminator();
    if (!hasHiddenEntry(block))
      info.entry = graph.addNode();
    if (isa<BranchInst, SwitchInst, CallBrInst>(terminator) && !cuts(*terminator))
      info.exit = graph.addNode();

    uint32_t from = info.entry;
    Instruction *start = block.isEntryBlock() ? &*block.getFirstNonPHIOrDbgOrAlloca()
                                              : &*block.getFirstInsertionPt();
    info.firstSegment = places.size();
    for (Instruction &instruction : make_range(start->getIterator(), block.end())) {
      if (const std::optional<uint32_t> number = probeNumber(instruction))
        probes.push_back({&instruction, *number, static_cast<uint32_t>(places.size())});
      if (&instruction != terminator && !cuts(instruction))
        continue;
      // The entry always gets a counter, so that a function that is cut short is seen to have run.
      // A returning segment gets one only as a last resort, since it may hold a tail call.
      double weight = frequency;
      if (block.isEntryBlock() && places.size() == info.firstSegment)
        weight = -1;
      else if (isa<ReturnInst, UnreachableInst>(instruction))
        weight = NeverCount;
      info.lastSegment =
          addEdge(from, &instruction == terminator ? info.exit : SpanningTree::Outside, weight,
                  {start, NoEdge});
      from = SpanningTree::Outside;
      start = instruction.getNextNode();
    }
  }

  void addBranches(BasicBlock &block, const Frequencies &frequencies) {
    Instruction *terminator = block.getTerminator();
    if (isa<IndirectBrInst>(terminator))
      return;
    Block &info = blocks[&block];
    info.firstBranch = places.size();
    const unsigned ways = isa<InvokeInst>(terminator) ? 1 : terminator->getNumSuccessors();
    for (unsigned i = 0; i < ways; i++) {
      BasicBlock *next = terminator->getSuccessor(i);
      // An edge that is not critical runs as often as a segment next to it. The greatest weight
      // keeps it in the tree, so that the segment gets the counter.
      const bool critical = terminator->getNumSuccessors() > 1 && !next->getSinglePredecessor();
      const double weight = critical ? SplitCost * info.frequency * frequencies.chanceOf(block, i)
                                     : std::numeric_limits<double>::max();
      Block &target = blocks[next];
      addEdge(info.exit, target.entry, weight, {terminator, i});
      target.incoming.push_back({&block, i});
    }
  }

  void feed(const Use &use, uint32_t slot, Term count) {
    body.feedSlot(probeOf(use).function, inlinedAt(*use.probe), slot, count);
  }

  // Gives a label one counter for each computed goto. Their sum is the segment's count.
  void lowerGoto(const Use &use) {
    const Probe &probe = probeOf(use);
    const std::vector<uint32_t> &sites = context.training.functions[probe.function].layout.gotos;
    counts.push_back({Count::Indexed, body.sums.inputCount(), use.probe, probeOperand(*use.probe)});
    SmallVector<Term> jumps;
    for (const uint32_t first : drop_end(sites)) {
      jumps.push_back(body.sums.newInput());
      feed(use, first + 1 + probe.index, jumps.back());
    }
    graph.setCount(use.segment, body.sums.sum(jumps));
  }

  void lower(const Use &use, const LoopInfo &loops) {
    const Probe &probe = probeOf(use);
    const Term reached = graph.count(use.segment);
    if (probe.isSampled()) {
      lowerSampled(use);
    } else if (probe.kind == Probe::LoadStackMark || probe.kind == Probe::StoreStackMark) {
      lowerStackMark(use);
    } else if (probe.kind == Probe::Guess) {
      body.feedEstimate(probe.function, context.training.guessedSlots[probe.index], reached);
    } else if (probe.hasCondition()) {
      const auto [whenTrue, whenFalse] = outcomesOf(use);
      feed(use, probe.slot, whenTrue);
      feed(use, probe.falseSlot, whenFalse);
      if (probe.predictionSlot != NoSlot)
        samplers.lowerPrediction(*use.probe, probe, loops);
    } else if (probe.kind != Probe::Compgoto) {
      feed(use, probe.slot, reached);
    }
    if (probe.kind == Probe::Value || probe.kind == Probe::Icall)
      lowerValue(use, reached);
  }

  void lowerStackMark(const Use &use) {
    if (!stackMark) {
      stackMark = body.sums.inputCount();
      body.sums.newInput();
    }
    counts.push_back({probeOf(use).kind == Probe::LoadStackMark ? Count::Load : Count::Store,
                      *stackMark, use.probe});
  }

  Outcomes outcomesOf(const Use &use) {
    Value *condition = probeOperand(*use.probe);
    const Term reached = graph.count(use.segment);
    if (isa<ConstantInt, UndefValue>(condition))
      return match(condition, m_One()) ? Outcomes{reached, 0} : Outcomes{0, reached};

    const SmallVector<Answer> answers = impliedAnswers(use, condition);
    if (answers.empty())
      return countCondition(use, condition);
    SmallVector<Term> whenTrue;
    SmallVector<Term> whenFalse;
    for (const Answer &answer : answers)
      (answer.outcome ? whenTrue : whenFalse).push_back(countOf(answer.way));
    return {body.sums.sum(whenTrue), body.sums.sum(whenFalse)};
  }

  SmallVector<Answer> impliedAnswers(const Use &use, Value *condition) {
    BasicBlock *block = use.probe->getParent();
    SmallVector<Answer> answers;
    if (use.segment == blocks[block].lastSegment)
      answers = implied.onLeaving(condition, block);
    if (answers.empty())
      answers = implied.onEntering(condition, waysTo(block, use.segment),
                                   [&](const BasicBlock *from) { return waysThrough(from); });
    return answers;
  }

  // Adds the condition to a counter. It is frozen so that even an uninitialised one adds 0 or 1.
  Outcomes countCondition(const Use &use, Value *condition) {
    const Term reached = graph.count(use.segment);
    if (const auto known = conditions.find({use.segment, condition}); known != conditions.end())
      return known->second;
    IRBuilder<> builder(use.probe);
    Value *amount = builder.CreateFreeze(condition);
    const std::optional<bool> rare = implied.rareOutcome(condition, use.probe->getParent());
    if (!rare && isa<Instruction>(condition) && onlyProbeOf(condition, use) &&
        joinCopy(use, amount))
      return {0, reached};
    const bool counted = rare.value_or(true);
    counts.push_back({rare ? Count::Seldom : Count::Amount, body.sums.inputCount(), use.probe,
                      counted ? amount : builder.CreateNot(amount)});
    const Term counter = body.sums.newInput();
    const Term rest = body.sums.sum({reached, -counter});
    return conditions[{use.segment, condition}] =
               counted ? Outcomes{counter, rest} : Outcomes{rest, counter};
  }

  static bool onlyProbeOf(const Value *condition, const Use &use) {
    return none_of(condition->users(), [&](const User *user) {
      return user != use.probe && probeNumber(*cast<Instruction>(user));
    });
  }

  // Sums the conditions of a probe's unrolled copies in a register, so that the code can still be
  // vectorised. Returns false for the first copy, whose Count the caller must append next.
  bool joinCopy(const Use &use, Value *amount) {
    const auto [first, isNew] =
        firstCopies.try_emplace({use.segment, use.number, inlinedAt(*use.probe)}, counts.size());
    if (isNew)
      return false;
    Count &count = counts[first->second];
    IRBuilder<> builder(use.probe);
    count.operand = builder.CreateAdd(builder.CreateZExt(count.operand, builder.getInt32Ty()),
                                      builder.CreateZExt(amount, builder.getInt32Ty()));
    count.position = use.probe;
    return true;
  }

  // The CFG edges whose counts add up to the segment's. Empty unless it starts its block.
  ArrayRef<Way> waysTo(const BasicBlock *block, uint32_t segment) {
    const Block &info = blocks[block];
    return segment == info.firstSegment && info.entry != SpanningTree::Outside
               ? ArrayRef(info.incoming)
               : ArrayRef<Way>();
  }

  ArrayRef<Way> waysThrough(const BasicBlock *block) {
    return isa<BranchInst>(block->getTerminator()) ? waysTo(block, blocks[block].lastSegment)
                                                   : ArrayRef<Way>();
  }

  Term countOf(Way way) { return graph.count(blocks[way.from].firstBranch + way.successor); }

  // If the operand is a phi with at most one input that is not constant, the probe is copied to
  // each incoming edge, and only that input needs a sampler. A loop's trip count is like that where
  // the loop's exit joins the edge that skips the loop.
  void lowerSampled(const Use &use) {
    const auto *phi = dyn_cast<PHINode>(probeOperand(*use.probe));
    const auto operandOn = [&](Way way) { return phi->getIncomingValueForBlock(way.from); };
    const auto varies = [&](Way way) { return !isa<ConstantInt>(operandOn(way)); };
    const ArrayRef<Way> ways = waysTo(use.probe->getParent(), use.segment);
    if (probeOf(use).kind == Probe::Stride || !phi || phi->getParent() != use.probe->getParent() ||
        ways.empty() || ways.size() > ImpliedConditions::MaxWays || count_if(ways, varies) > 1) {
      samplers.lower(*use.probe, probeOf(use), graph.count(use.segment));
      return;
    }
    for (const Way way : ways) {
      Instruction *copy = use.probe->clone();
      copy->setOperand(0, operandOn(way));
      probeCopies.push_back({copy, {way.from->getTerminator(), way.successor}, varies(way)});
      samplers.lower(*copy, probeOf(use), countOf(way));
    }
  }

  void placeProbeCopies() {
    for (const ProbeCopy &copy : probeCopies) {
      if (copy.isNeeded) {
        IRBuilder<>(positionOf(copy.place)).Insert(copy.probe);
        probes.push_back({copy.probe, 0, NoEdge});
      } else {
        copy.probe->deleteValue();
      }
    }
  }

  std::optional<fb_entry> constantOf(const Probe &probe, Value *operand) const {
    Compilation &compilation = *context.training.compilation;
    if (const auto *number = dyn_cast<ConstantInt>(operand); number && probe.kind == Probe::Value)
      return fb_entry{number->getSExtValue(), "", "", 0};
    Value *address = nullptr;
    if (probe.kind != Probe::Icall || !match(operand, m_PtrToInt(m_Value(address))) ||
        !isa<Function>(address))
      return std::nullopt;
    const auto *target = cast<Function>(address);
    return fb_entry{0, compilation.save(GlobalValue::dropLLVMManglingEscape(target->getName())),
                    labelFile(target->hasLocalLinkage(), *function.getParent(), compilation), 0};
  }

  void lowerValue(const Use &use, Term reached) {
    const Probe &probe = probeOf(use);
    const bool isTarget = probe.kind == Probe::Icall;
    const fb_kind kind = isTarget ? FB_ICALL : FB_VALUE;
    Value *operand = probeOperand(*use.probe);
    if (const std::optional<fb_entry> constant = constantOf(probe, operand)) {
      if (isTarget || context.training.mayRecord(constant->value, /*isReal=*/false))
        body.feedConstant(probe.function, inlinedAt(*use.probe), kind, probe.site, *constant,
                          reached);
      return;
    }
    const uint32_t table = context.data.tableForCopy(body, probe, inlinedAt(*use.probe));
    counts.push_back({isTarget ? Count::Target : Count::Value, table, use.probe, operand});
  }

  Function &function;
  FunctionAnalysisManager &analyses;
  const Lowering &context;
  Body body;
  SpanningTree graph;
  std::vector<Place> places; // Indexed by flow graph edge.
  DenseMap<const BasicBlock *, Block> blocks;
  std::vector<Use> probes;
  std::vector<ProbeCopy> probeCopies;
  const ImpliedConditions implied{function, analyses};
  DenseMap<std::pair<uint32_t, Value *>, Outcomes> conditions; // By segment and condition.
  DenseMap<std::tuple<uint32_t, uint32_t, const DILocation *>, size_t>
      firstCopies;                                    // Indices into `counts`.
  std::vector<std::pair<uint32_t, uint32_t>> counted; // Edges and their counters.
  std::vector<Count> counts;
  std::optional<uint32_t> stackMark; // The counter that holds it.
  Samplers samplers{context.training, context.data, body, counts};
};

} // namespace

void lowerProbes(Function &function, FunctionAnalysisManager &analyses, const Lowering &context) {
  if (any_of(instructions(function), [](const Instruction &at) { return probeNumber(at); }))
    Lowerer(function, analyses, context).run();
  if (isProfiled(function) && function.hasOptNone())
    shareFrameSlots(function);
}

} // namespace instr
