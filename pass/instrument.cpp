// Each outcome of each decision gets a slot, and so do the entry and the exit of each call.
// Everything else, the edges included, is a sum of those.
#include "instrument.h"

#include "edges.h"
#include "returning.h"
#include "sampled_probes.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace instr {
namespace {

struct Outcomes {
  Term whenTrue = 0;
  Term whenFalse = 0;
};

class Instrumenter {
public:
  Instrumenter(const FunctionSites &sites, Training &training)
      : sites(sites), training(training), source(training.unit->source()),
        number(training.functions.size()),
        result(training.functions.emplace_back(sites, *training.unit)), layout(result.layout),
        records(result.records), sums(result.sums) {}

  void run() {
    const ReversePostOrderTraversal<Function *> traversal(&sites.function);
    const std::vector<BasicBlock *> order(traversal.begin(), traversal.end());
    for (const BlockSite &site : sites.blocks)
      terminators.push_back(site.block ? site.block->getTerminator() : nullptr);
    edgeKnown.resize(sites.blocks.size());
    blockEnds.resize(sites.blocks.size());

    layOutSlots();
    probeEntry();
    probeValues();
    probeCalls();
    probeConditions();
    probeLoops();
    probeSampledSites(sites, training, firstSample);
    probeSwitches();
    probeGotos();
    countEdges(order);
    finishCalls();
    countBlocks();
    finishSwitches();
  }

private:
  // ---- Slots and probes ----

  void reserve(instr_probe_kind kind, size_t count, uint32_t slotsEach) {
    layout.first[kind] = sums.inputCount();
    layout.sites[kind] = count;
    sums.reserveInputs(sums.inputCount() + count * slotsEach);
  }

  void layOutSlots() {
    reserve(INSTR_PROBE_INVOKE, 1, 1);
    reserve(INSTR_PROBE_LOOP, sites.loops.size(), INSTR_LOOP_SLOTS);
    reserve(INSTR_PROBE_CALL, sites.calls.size(), INSTR_CALL_SLOTS);
    reserve(INSTR_PROBE_ICALL, sites.icalls.size(), 1);
    reserve(INSTR_PROBE_VALUE, sites.values.size(), 1);
    reserve(INSTR_PROBE_SHORT_CIRCUIT, sites.circuits.size(), INSTR_CONDITION_SLOTS);

    reserve(INSTR_PROBE_SWITCH, sites.switches.size(), 0);
    for (const SwitchSite &site : sites.switches) {
      layout.switches.push_back(sums.inputCount());
      sums.reserveInputs(sums.inputCount() + site.instruction->getNumSuccessors());
    }
    layout.switches.push_back(sums.inputCount());

    const uint32_t targets = sites.gotoTargets.size() + 1;
    reserve(INSTR_PROBE_COMPGOTO, sites.gotos.size(), targets);
    for (uint32_t i = 0; i <= sites.gotos.size(); i++)
      layout.gotos.push_back(layout.first[INSTR_PROBE_COMPGOTO] + i * targets);

    firstPrediction = sums.inputCount();
    sums.reserveInputs(firstPrediction + sites.conditions.size() * FB_PREDICTION_COUNTS);
    firstSample = sums.inputCount();
    sums.reserveInputs(firstSample + sampledSlotCount(sites, *training.unit));

    // Branch sites are numbered as they are met. Flow sites follow them; see countEdges.
    reserve(INSTR_PROBE_BRANCH, 0, INSTR_CONDITION_SLOTS);
  }

  Probe probeOf(Probe::Kind kind, uint32_t site, uint32_t slot, uint32_t falseSlot = NoSlot) const {
    return {kind, number, site, slot, falseSlot};
  }

  Term insert(const Probe &probe, Instruction *position, Value *operand = nullptr) {
    insertProbe(training.addProbe(probe), operand, position);
    return sums.input(probe.slot);
  }

  Probe newBranchProbe() {
    const uint32_t site = layout.sites[INSTR_PROBE_BRANCH]++;
    const uint32_t slot = layout.first[INSTR_PROBE_BRANCH] + site * INSTR_CONDITION_SLOTS;
    sums.reserveInputs(slot + INSTR_CONDITION_SLOTS);
    return probeOf(Probe::Branch, site, slot + INSTR_SLOT_TRUE, slot + INSTR_SLOT_FALSE);
  }

  Term insertFlow(Instruction *position) {
    const uint32_t site = layout.sites[INSTR_PROBE_FLOW]++;
    return insert(probeOf(Probe::Flow, site, layout.first[INSTR_PROBE_FLOW] + site), position);
  }

  Outcomes outcomesOf(const Probe &probe) {
    return {sums.input(probe.slot), sums.input(probe.falseSlot)};
  }

  uint32_t numberOf(const Instruction *instruction) const {
    const auto moved = movedBlocks.find(instruction->getParent());
    return moved != movedBlocks.end() ? moved->second
                                      : sites.blockNumbers.at(instruction->getParent());
  }

  void setEdge(uint32_t block, unsigned successor, Term count) {
    records.at(FB_BLOCK, block).entries[successor].count = count;
    edgeKnown[block] = true;
  }

  Term edge(uint32_t block, unsigned successor) {
    return static_cast<Term>(records.at(FB_BLOCK, block).entries[successor].count);
  }

  void setEdges(const Instruction *branch, Outcomes outcomes) {
    setEdge(numberOf(branch), 0, outcomes.whenTrue);
    setEdge(numberOf(branch), 1, outcomes.whenFalse);
  }

  // ---- Sites ----

  void probeEntry() {
    start = &*sites.function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca();
    invocations = insert(probeOf(Probe::Invoke, 0, layout.first[INSTR_PROBE_INVOKE]), start);
    start = start->getPrevNode();
  }

  void probeValues() {
    for (const auto &[id, site] : enumerate(sites.values)) {
      IRBuilder<> builder(cast<Instruction>(site.operand->getUser()));
      Value *value = builder.CreateIntCast(*site.operand, builder.getInt64Ty(), !site.isUnsigned);
      records.at(FB_VALUE, id).counts = {
          insert(probeOf(Probe::Value, id, layout.first[INSTR_PROBE_VALUE] + id),
                 &*builder.GetInsertPoint(), value)};
    }
    for (const auto &[id, site] : enumerate(sites.icalls)) {
      IRBuilder<> builder(site.call);
      Value *target = builder.CreatePtrToInt(site.call->getCalledOperand(),
                                             builder.getIntPtrTy(sites.function.getDataLayout()));
      records.at(FB_ICALL, id).counts = {insert(
          probeOf(Probe::Icall, id, layout.first[INSTR_PROBE_ICALL] + id), site.call, target)};
    }
  }

  Probe entryProbe(uint32_t call) const {
    return probeOf(Probe::CallEntry, call,
                   layout.first[INSTR_PROBE_CALL] + call * INSTR_CALL_SLOTS + INSTR_SLOT_ENTRY);
  }

  // A call is entered as often as the one before it returned. Leaving out its probe spares the
  // optimiser work, where the probe is not wanted for its own sake.
  Term entriesOf(uint32_t id, CallBase *call) {
    if (training.unit->options().probesAsCalls)
      return sums.input(entryProbe(id).slot);
    const Instruction *stop = lastStop(call);
    if (!stop)
      return blockStart(numberOf(call));
    return callExits.contains(stop) ? callExits[stop] : insert(entryProbe(id), call);
  }

  void finishCalls() {
    for (const auto &[id, site] : enumerate(sites.calls)) {
      auto &counts = records.at(FB_CALL, id).counts;
      counts[FB_ENTRY] = entriesOf(id, site.call);
      if (isa<InvokeInst>(site.call))
        setEdge(numberOf(site.call), 1, sums.sum({counts[FB_ENTRY], -counts[FB_EXIT]}));
    }
  }

  void probeCalls() {
    for (const auto &[id, site] : enumerate(sites.calls)) {
      CallBase *call = site.call;
      const uint32_t slot = layout.first[INSTR_PROBE_CALL] + id * INSTR_CALL_SLOTS;
      const Probe exitProbe = probeOf(Probe::CallExit, id, slot + INSTR_SLOT_EXIT);
      if (training.unit->options().probesAsCalls)
        insert(entryProbe(id), call);
      if (call->isMustTailCall())
        insert(probeOf(Probe::CallTail, id, slot + INSTR_SLOT_TAIL), call);
      else if (isa<InvokeInst>(call))
        insert(exitProbe, positionOnEdge(*call, 0));
      else if (!call->doesNotReturn())
        insert(exitProbe, call->getNextNode());

      const Term tail = sums.input(slot + INSTR_SLOT_TAIL);
      const Term exit = sums.sum({sums.input(exitProbe.slot), tail});
      records.at(FB_CALL, id).counts = {0, exit, tail};
      callExits[call] = exit;
      if (isa<InvokeInst>(call))
        setEdge(numberOf(call), 0, exit);
      training.tagCall(*call, {number, static_cast<uint32_t>(id)});
    }
  }

  void probeConditions() {
    DenseMap<SiteId, Probe> probes;
    for (const auto &[id, site] : enumerate(sites.circuits)) {
      const bool isOr = source[site.source].kind == SourceSite::Or;
      const uint32_t slot = layout.first[INSTR_PROBE_SHORT_CIRCUIT] + id * INSTR_CONDITION_SLOTS;
      probes[source[site.source].right] =
          isOr ? probeOf(Probe::Or, id, slot + INSTR_SLOT_TRUE, slot + INSTR_SLOT_FALSE)
               : probeOf(Probe::And, id, slot + INSTR_SLOT_FALSE, slot + INSTR_SLOT_TRUE);
      recordIds[site.source] = id;
    }
    for (const auto &[id, site] : enumerate(sites.branches))
      recordIds[site.source] = id;

    SetVector<SiteId> roots;
    for (const auto &[id, site] : enumerate(sites.conditions)) {
      const Marker &marker = *site.marker;
      if (!probes.contains(marker.site))
        probes.try_emplace(marker.site, newBranchProbe());
      Probe probe = probes[marker.site];
      probe.root = source[marker.site].root;
      probe.predictionSlot = firstPrediction + id * FB_PREDICTION_COUNTS;
      records.at(FB_PREDICTION, id).counts = {sums.input(probe.predictionSlot + FB_SAMPLES),
                                              sums.input(probe.predictionSlot + FB_MISSES)};
      insert(probe, marker.anchor, marker.value());
      if (!leaves.try_emplace(marker.site, outcomesOf(probe)).second)
        repeated.insert(marker.site);
      roots.insert(probe.root);
    }
    for (const SiteId root : roots)
      countLogic(root, root, evaluations(root));
  }

  // How often a condition was evaluated, going by the first of its leaves that is.
  Term evaluations(SiteId id) {
    if (id == NoSite)
      return 0;
    if (const auto leaf = leaves.find(id); leaf != leaves.end())
      return sums.sum({leaf->second.whenTrue, leaf->second.whenFalse});
    const Term left = evaluations(source[id].left);
    return left ? left : evaluations(source[id].right);
  }

  // `reached` is needed only for constant leaves, which Clang emits no code for.
  Outcomes countLogic(SiteId id, SiteId root, Term reached) {
    const SourceSite &site = source[id];
    if (site.kind == SourceSite::True)
      return {reached, 0};
    if (site.kind == SourceSite::False)
      return {0, reached};
    if (site.kind == SourceSite::Leaf)
      return leaves.lookup(id);

    const Outcomes left = countLogic(site.left, root, reached);
    if (site.kind == SourceSite::Not)
      return {left.whenFalse, left.whenTrue};
    const fb_kind kind = site.kind == SourceSite::Branch ? FB_BRANCH : FB_SHORT_CIRCUIT;
    result.logicRecords[root].emplace_back(kind, recordIds[id]);
    auto &counts = records.at(kind, recordIds[id]).counts;
    if (site.kind == SourceSite::Branch) {
      counts = {left.whenTrue, left.whenFalse};
      return left;
    }
    if (site.kind == SourceSite::And) {
      const Outcomes right = countLogic(site.right, root, left.whenTrue);
      counts = {left.whenFalse, right.whenFalse, right.whenTrue};
      return {right.whenTrue, sums.sum({left.whenFalse, right.whenFalse})};
    }
    const Outcomes right = countLogic(site.right, root, left.whenFalse);
    counts = {left.whenTrue, right.whenTrue, right.whenFalse};
    return {sums.sum({left.whenTrue, right.whenTrue}), right.whenFalse};
  }

  void probeLoops() {
    for (const auto &[id, site] : enumerate(sites.loops))
      probeLoop(id, site);
  }

  // `zero` and `out` share an edge, so each activation keeps a flag: no trip made yet. Loop
  // rotation turns it into a choice of edges.
  void probeLoop(uint32_t id, const LoopSite &site) {
    const SourceSite &loop = source[site.source];
    const uint32_t slot = layout.first[INSTR_PROBE_LOOP] + id * INSTR_LOOP_SLOTS;
    IRBuilder<> builder(&*sites.function.getEntryBlock().begin());
    AllocaInst *flag = builder.CreateAlloca(builder.getInt1Ty());
    builder.SetInsertPoint(start);
    builder.CreateStore(builder.getFalse(), flag); // A goto may skip the arrival.
    const auto exchangeFlag = [&](Instruction *position, bool value) {
      builder.SetInsertPoint(position);
      Value *old = builder.CreateLoad(builder.getInt1Ty(), flag);
      builder.CreateStore(builder.getInt1(value), flag);
      return old;
    };

    for (Instruction *arrival : site.arrivals) {
      exchangeFlag(arrival, loop.testsFirst);
      insert(probeOf(Probe::Loop, id, slot + INSTR_SLOT_ARRIVAL), arrival);
    }
    for (Instruction *trip : site.trips) {
      Value *first = exchangeFlag(trip, false);
      insert(probeOf(Probe::LoopIter, id, slot + INSTR_SLOT_TRIP), trip);
      if (!loop.plainEntry)
        insert(probeOf(Probe::LoopFirst, id, slot + INSTR_SLOT_FIRST_TRIP), trip, first);
    }
    for (BranchInst *test : site.tests) {
      Instruction *exit = positionOnEdge(*test, 1);
      insert(probeOf(Probe::LoopExit, id, slot + INSTR_SLOT_ZERO, slot + INSTR_SLOT_OUT), exit,
             exchangeFlag(exit, false));
    }

    const auto count = [&](uint32_t offset) { return sums.input(slot + offset); };
    const Term arrivals = count(INSTR_SLOT_ARRIVAL);
    const Term trips = count(INSTR_SLOT_TRIP);
    const Term zero = count(INSTR_SLOT_ZERO);
    const Term exits = sums.sum({zero, count(INSTR_SLOT_OUT)});
    const Term positive =
        loop.plainEntry ? sums.sum({arrivals, -zero}) : count(INSTR_SLOT_FIRST_TRIP);
    const Term back = sums.sum({trips, -positive});
    records.at(FB_LOOP, id).counts = {zero, positive, back, trips, count(INSTR_SLOT_OUT), exits};
    if (site.tests.size() == 1 && site.trips.size() == 1)
      setEdges(site.tests[0], {loop.testsFirst ? trips : back, exits});
    if (site.trips.size() == 1)
      blockEnds[numberOf(site.trips[0])] = trips;
  }

  void probeSwitches() {
    for (const auto &[id, site] : enumerate(sites.switches))
      for (uint32_t i = 0; i < site.instruction->getNumSuccessors(); i++) {
        Probe probe = probeOf(Probe::SwitchCase, id, layout.switches[id] + i);
        probe.index = i;
        setEdge(numberOf(site.instruction), i, insert(probe, positionOnEdge(*site.instruction, i)));
      }
  }

  void finishSwitches() {
    for (const auto &[id, site] : enumerate(sites.switches)) {
      Record &record = records.at(FB_SWITCH, id);
      const uint32_t block = numberOf(site.instruction);
      auto *entry = record.entries.begin();
      for (uint32_t i = 1; i < site.instruction->getNumSuccessors(); i++)
        (entry++)->count = edge(block, i);
      for (const BranchInst *range : reverse(site.ranges))
        (entry++)->count = edge(numberOf(range), 0);
      record.counts = {site.ranges.empty() ? edge(block, 0)
                                           : edge(numberOf(site.ranges.back()), 1)};
    }
  }

  // An indirect edge cannot be split, so each label keeps a block that only gotos reach.
  void probeGotos() {
    if (!sites.dispatch)
      return;
    BasicBlock *hub = sites.dispatch->getParent();
    edgeKnown[numberOf(sites.dispatch)] = true;
    if (sites.gotos.empty())
      return;
    IRBuilder<> builder(&hub->front());
    PHINode *origin = builder.CreatePHI(builder.getInt32Ty(), sites.gotos.size());
    for (const auto &[id, site] : enumerate(sites.gotos))
      origin->addIncoming(builder.getInt32(id), site.block);

    for (const auto &[index, target] : enumerate(sites.gotoTargets)) {
      Probe probe = probeOf(Probe::Compgoto, 0, layout.gotos[0] + 1 + index);
      probe.index = index;
      insert(probe, isolateLabel(sites.dispatch->getSuccessor(target.successor), hub), origin);
      SmallVector<Term> jumps;
      for (size_t id = 0; id < sites.gotos.size(); id++) {
        jumps.push_back(sums.input(layout.gotos[id] + 1 + index));
        records.at(FB_COMPGOTO, id).entries[index].count = jumps.back();
      }
      setEdge(sites.blockNumbers.at(hub), target.successor, sums.sum(jumps));
    }
  }

  Instruction *isolateLabel(BasicBlock *label, const BasicBlock *hub) {
    BasicBlock *rest = label->splitBasicBlock(label->begin());
    for (BasicBlock *from : SmallVector<BasicBlock *>(predecessors(label)))
      if (from != hub)
        from->getTerminator()->replaceSuccessorWith(label, rest);
    movedBlocks[rest] = sites.blockNumbers.at(label);
    return label->getTerminator();
  }

  // ---- Edges ----

  void countEdges(ArrayRef<BasicBlock *> order) {
    incoming.resize(sites.blocks.size());
    for (const auto &[id, site] : enumerate(sites.blocks)) {
      for (const auto &[successor, next] : enumerate(site.successors))
        incoming[next].emplace_back(id, successor);
      if (!edgeKnown[id] && site.successors.size() == 2 &&
          isa_and_present<BranchInst>(terminators[id]))
        countBranch(id);
    }
    layout.first[INSTR_PROBE_FLOW] = sums.inputCount();

    if (!sites.blocks.back().block)
      for (const auto &[successor, pad] : enumerate(sites.blocks.back().successors))
        setEdge(sites.blocks.size() - 1, successor,
                insertFlow(&*sites.blocks[pad].block->getFirstInsertionPt()));
    // What cannot be reached is known to be 0.
    BitVector reachable(sites.blocks.size());
    for (const BasicBlock *block : order)
      reachable.set(sites.blockNumbers.at(block));
    edgeKnown |= reachable.flip();
    for (const BasicBlock *block : order)
      if (const uint32_t id = sites.blockNumbers.at(block); !edgeKnown[id])
        countOtherEdges(id);
  }

  // A branch on a leaf shares its slots, unless a destructor can come between the two.
  void countBranch(uint32_t id) {
    auto *branch = cast<BranchInst>(terminators[id]);
    const Marker *decider = sites.blocks[id].decider;
    Outcomes outcomes;
    if (decider && leaves.contains(decider->site) && !repeated.contains(decider->site) &&
        decider->anchor->getParent() == branch->getParent() && !lastStop(branch, decider->anchor)) {
      outcomes = leaves[decider->site];
    } else {
      const Probe probe = newBranchProbe();
      insert(probe, branch, branch->getCondition());
      outcomes = outcomesOf(probe);
    }
    setEdge(id, 0, outcomes.whenTrue);
    setEdge(id, 1, outcomes.whenFalse);
  }

  void countOtherEdges(uint32_t id) {
    Instruction *terminator = terminators[id];
    if (isa<BranchInst>(terminator)) {
      setEdge(id, 0, blockEnd(id));
    } else if (isa<InvokeInst>(terminator)) {
      const Term reached = blockEnd(id);
      setEdge(id, 0, insertFlow(positionOnEdge(*terminator, 0)));
      setEdge(id, 1, sums.sum({reached, -edge(id, 0)}));
    } else {
      for (unsigned i = 0; i < terminator->getNumSuccessors(); i++)
        setEdge(id, i, insertFlow(positionOnEdge(*terminator, i)));
    }
  }

  // The last instruction before `end`, and after `start` if given, that control may not get past.
  const Instruction *lastStop(const Instruction *end, const Instruction *start = nullptr) const {
    for (const Instruction *at = end->getPrevNode(); at != start; at = at->getPrevNode())
      if (callExits.contains(at) || mayStop(*at))
        return at;
    return nullptr;
  }

  // How often a block's terminator was reached.
  Term blockEnd(uint32_t id) {
    if (const Instruction *stop = lastStop(terminators[id]))
      return callExits.contains(stop) ? callExits[stop] : insertFlow(terminators[id]);
    if (blockEnds[id])
      return blockEnds[id];
    if (all_of(incoming[id], [&](const auto &from) { return edgeKnown[from.first]; }))
      return blockStart(id);
    return insertFlow(terminators[id]);
  }

  Term blockStart(uint32_t id) {
    auto &counts = records.at(FB_BLOCK, id).counts;
    if (counts.empty()) {
      SmallVector<Term> ways{id == 0 ? invocations : 0};
      for (const auto &[from, successor] : incoming[id])
        ways.push_back(edge(from, successor));
      counts = {sums.sum(ways)};
    }
    return counts[0];
  }

  void countBlocks() {
    for (uint32_t id = 0; id < sites.blocks.size(); id++)
      blockStart(id);
  }

  const FunctionSites &sites;
  Training &training;
  const SourceSites &source;
  const uint32_t number;
  SourceFunction &result;
  SlotLayout &layout;
  Records &records;
  Sums &sums;

  Instruction *start = nullptr; // The invoke probe.
  Term invocations = 0;
  uint32_t firstPrediction = 0; // Slots.
  uint32_t firstSample = 0;
  DenseMap<SiteId, Outcomes> leaves;
  DenseSet<SiteId> repeated; // Leaves with several copies in the function.
  DenseMap<SiteId, uint32_t> recordIds;
  DenseMap<const Instruction *, Term> callExits;
  DenseMap<const BasicBlock *, uint32_t> movedBlocks;

  // By block number.
  std::vector<Instruction *> terminators;
  std::vector<SmallVector<std::pair<uint32_t, uint32_t>, 2>> incoming;
  std::vector<Term> blockEnds; // Where a probe in the block gives it, if nothing stops it.
  BitVector edgeKnown;
};

} // namespace

void instrumentModule(Module &module, Training &training) {
  for (Function &function : module) {
    if (isProfiled(function))
      Instrumenter(FunctionSites(function, *training.unit), training).run();
    else
      const Markers discarded(function, training.unit->source());
  }
}

} // namespace instr
