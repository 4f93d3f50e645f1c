// Each outcome of each decision gets a slot, and so do the entry and the exit of each call.
// Everything else, the edges included, is a sum of those.
#include "instrument/instrument.h"

#include "instrument/edge_counts.h"
#include "instrument/frame_slots.h"
#include "instrument/region_counts.h"
#include "instrument/sampled_probes.h"
#include "support/edge_insertion.h"

#include <llvm/IR/CFG.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace instr {
namespace {

class Instrumenter : ProbeBuilder {
public:
  Instrumenter(const FunctionSites &sites, InstrumentationState &training)
      : ProbeBuilder(sites, training), source(training.compilation->source()), edges(*this) {}

  void run() {
    BasicBlock &entry = sites.function.getEntryBlock();
    const BasicBlock::iterator originalStart = entry.begin();
    layOutSlots();
    probeEntry();
    probeValues();
    probeCalls();
    probeConditions();
    probeLoops();
    probeSampledSites(sites, training, firstSample);
    probeSwitches();
    probeGotos();
    for (const SiteId id : repeated)
      leaves.erase(id);
    edges.countRest(leaves);
    finishCalls();
    edges.countBlocks();
    finishSwitches();
    countRegions(*this, edges);
    for (Instruction &added : make_range(entry.begin(), originalStart))
      if (auto *variable = dyn_cast<AllocaInst>(&added))
        markShareable(*variable);
  }

private:
  // ---- Slots ----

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
    sums.reserveInputs(firstSample + sampledSlotCount(sites, *training.compilation));

    // Branch slots come last, as they are allocated on demand. EdgeCounts::countRest puts the flow
    // slots after them.
    reserve(INSTR_PROBE_BRANCH, 0, INSTR_CONDITION_SLOTS);
  }

  // ---- Sites ----

  void probeEntry() {
    start = &*sites.function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca();
    insert(probeOf(Probe::Invoke, 0, layout.first[INSTR_PROBE_INVOKE]), start);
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

  // A call is entered as often as its block is, or as the previous call in the block returns. So it
  // usually needs no entry probe, which saves compile time. With `probes=calls` it always has one.
  Term entriesOf(uint32_t id, CallBase *call) {
    if (training.compilation->options().probesAsCalls)
      return sums.input(entryProbe(id).slot);
    const std::optional<Term> known = edges.before(call);
    return known ? *known : insert(entryProbe(id), call);
  }

  void finishCalls() {
    for (const auto &[id, site] : enumerate(sites.calls)) {
      auto &counts = records.at(FB_CALL, id).counts;
      counts[FB_ENTRY] = entriesOf(id, site.call);
      if (isa<InvokeInst>(site.call))
        edges.setEdge(edges.numberOf(site.call), 1, sums.sum({counts[FB_ENTRY], -counts[FB_EXIT]}));
    }
  }

  void probeCalls() {
    for (const auto &[id, site] : enumerate(sites.calls)) {
      CallBase *call = site.call;
      const uint32_t slot = layout.first[INSTR_PROBE_CALL] + id * INSTR_CALL_SLOTS;
      const Probe exitProbe = probeOf(Probe::CallExit, id, slot + INSTR_SLOT_EXIT);
      if (training.compilation->options().probesAsCalls)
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
      edges.setCallExit(call, exit);
      if (isa<InvokeInst>(call))
        edges.setEdge(edges.numberOf(call), 0, exit);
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
      probe.predictionSlot = firstPrediction + id * FB_PREDICTION_COUNTS;
      probe.steersLoads = site.steersLoads;
      records.at(FB_PREDICTION, id).counts = {sums.input(probe.predictionSlot + FB_SAMPLES),
                                              sums.input(probe.predictionSlot + FB_MISSES)};
      insert(probe, marker.anchor, marker.value());
      if (!leaves.try_emplace(marker.site, outcomesOf(probe)).second)
        repeated.insert(marker.site);
      roots.insert(source[marker.site].root);
    }
    for (const SiteId root : roots)
      countLogic(root, evaluations(root));
  }

  // How often a condition was evaluated: as often as its leftmost leaf that has a probe.
  Term evaluations(SiteId id) {
    if (id == NoSite)
      return 0;
    if (const auto leaf = leaves.find(id); leaf != leaves.end())
      return sums.sum({leaf->second.whenTrue, leaf->second.whenFalse});
    const Term left = evaluations(source[id].left);
    return left ? left : evaluations(source[id].right);
  }

  // Fills in the records of a tree of `&&`, `||` and `!`, and returns its outcomes. `reached`, how
  // often it is evaluated, is needed only for constant leaves, which Clang emits no code for.
  Outcomes countLogic(SiteId id, Term reached) {
    const SourceSite &site = source[id];
    if (site.kind == SourceSite::True)
      return {reached, 0};
    if (site.kind == SourceSite::False)
      return {0, reached};
    if (site.kind == SourceSite::Leaf)
      return leaves.lookup(id);

    const Outcomes left = countLogic(site.left, reached);
    if (site.kind == SourceSite::Not)
      return {left.whenFalse, left.whenTrue};
    const fb_kind kind = site.kind == SourceSite::Branch ? FB_BRANCH : FB_SHORT_CIRCUIT;
    auto &counts = records.at(kind, recordIds[id]).counts;
    if (site.kind == SourceSite::Branch) {
      counts = {left.whenTrue, left.whenFalse};
      return left;
    }
    if (site.kind == SourceSite::And) {
      const Outcomes right = countLogic(site.right, left.whenTrue);
      counts = {left.whenFalse, right.whenFalse, right.whenTrue};
      return {right.whenTrue, sums.sum({left.whenFalse, right.whenFalse})};
    }
    const Outcomes right = countLogic(site.right, left.whenFalse);
    counts = {left.whenTrue, right.whenTrue, right.whenFalse};
    return {sums.sum({left.whenTrue, right.whenTrue}), right.whenFalse};
  }

  void probeLoops() {
    for (const auto &[id, site] : enumerate(sites.loops))
      probeLoop(id, site);
  }

  // The same edge leaves a loop after no trips (`zero`) and after some (`out`). A local flag, true
  // until the first trip, tells them apart. Loop rotation later separates the two cases into
  // different edges, and the flag goes.
  void probeLoop(uint32_t id, const LoopSite &site) {
    const SourceSite &loop = source[site.source];
    const uint32_t slot = layout.first[INSTR_PROBE_LOOP] + id * INSTR_LOOP_SLOTS;
    IRBuilder<> builder(&*sites.function.getEntryBlock().begin());
    AllocaInst *flag = builder.CreateAlloca(builder.getInt1Ty());
    builder.SetInsertPoint(start);
    builder.CreateStore(builder.getFalse(), flag); // A goto may jump into the loop.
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
      edges.setEdges(site.tests[0], {loop.testsFirst ? trips : back, exits});
    if (site.trips.size() == 1)
      edges.setBlockEnd(edges.numberOf(site.trips[0]), trips);
  }

  void probeSwitches() {
    for (const auto &[id, site] : enumerate(sites.switches))
      for (uint32_t i = 0; i < site.instruction->getNumSuccessors(); i++) {
        Probe probe = probeOf(Probe::SwitchCase, id, layout.switches[id] + i);
        probe.index = i;
        edges.setEdge(edges.numberOf(site.instruction), i,
                      insert(probe, positionOnEdge(*site.instruction, i)));
      }
  }

  void finishSwitches() {
    for (const auto &[id, site] : enumerate(sites.switches)) {
      Record &record = records.at(FB_SWITCH, id);
      const uint32_t block = edges.numberOf(site.instruction);
      auto *entry = record.entries.begin();
      for (uint32_t i = 1; i < site.instruction->getNumSuccessors(); i++)
        (entry++)->count = edges.edge(block, i);
      for (const BranchInst *range : reverse(site.ranges))
        (entry++)->count = edges.edge(edges.numberOf(range), 0);
      record.counts = {site.ranges.empty() ? edges.edge(block, 0)
                                           : edges.edge(edges.numberOf(site.ranges.back()), 1)};
    }
  }

  // An indirectbr's edges cannot be split, so each label gets a block that only computed gotos
  // reach, to hold its probe.
  void probeGotos() {
    if (!sites.dispatch)
      return;
    BasicBlock *hub = sites.dispatch->getParent();
    edges.markKnown(edges.numberOf(sites.dispatch));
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
      edges.setEdge(sites.blockNumbers.at(hub), target.successor, sums.sum(jumps));
    }
  }

  Instruction *isolateLabel(BasicBlock *label, const BasicBlock *hub) {
    BasicBlock *rest = label->splitBasicBlock(label->begin());
    for (BasicBlock *from : SmallVector<BasicBlock *>(predecessors(label)))
      if (from != hub)
        from->getTerminator()->replaceSuccessorWith(label, rest);
    edges.noteSplit(label, rest);
    return label->getTerminator();
  }

  const SourceSites &source;
  EdgeCounts edges;

  Instruction *start = nullptr; // The invoke probe.
  uint32_t firstPrediction = 0; // The first slots of these two groups.
  uint32_t firstSample = 0;
  DenseMap<SiteId, Outcomes> leaves;
  DenseSet<SiteId> repeated; // Leaves with several copies in the function.
  DenseMap<SiteId, uint32_t> recordIds;
};

} // namespace

void instrumentModule(Module &module, InstrumentationState &training) {
  training.constants = ProgramConstants(module);
  for (Function &function : module) {
    if (isProfiled(function))
      Instrumenter(FunctionSites(function, *training.compilation), training).run();
    else
      const Markers discarded(function, training.compilation->source());
  }
}

} // namespace instr
