// If a function has the same control-flow graph as in training, every count applies as it is.
// Otherwise, after an edit or at another -O level, each decision (a branch or a switch in the
// source) is paired with its record by its fingerprint, and the other counts are inferred. So it is
// if the feedback sums runs of builds whose graphs differ.
#include "match/match_blocks.h"

#include "match/fingerprint_diff.h"
#include "match/infer_counts.h"
#include "match/profile_lookup.h"

#include <llvm/ADT/BitVector.h>
#include <llvm/IR/Constants.h>

#include <cmath>
#include <map>

using namespace llvm;

namespace instr {
namespace {

// An edited function is still the same one if it keeps this share of its decisions, by number or
// by count, or of its calls.
constexpr double MinKept = 0.5;
// A decision that training never saw sends at least 1/NewDecisionFloor of its count each way.
constexpr uint64_t NewDecisionFloor = 16;

// A shape or a block's fingerprint, as `trained` would hold it.
uint64_t blockHashFor(const fb_function *trained, uint64_t hash) {
  return isLean(trained) ? hash & INSTR_LEAN_BLOCK_MASK : hash;
}

const fb_table *graphOf(const fb_function *trained, const FunctionSites &sites) {
  const auto fits = [](const auto &pair) {
    return equal(std::get<0>(pair).successors,
                 map_range(entriesOf(std::get<1>(pair)),
                           [](auto edge) { return static_cast<uint32_t>(edge.value); }));
  };
  for (const fb_table *table : tablesOfKind(trained, FB_BLOCK))
    if (table->shape == blockHashFor(trained, sites.graphShape) &&
        table->record_count == sites.blocks.size() &&
        all_of(zip(sites.blocks, recordsOf(*table)), fits))
      return table;
  return nullptr;
}

// The tables of blocks that have counts. If none has, this is `own`, or else the first.
SmallVector<const fb_table *, 2> graphsThatRan(const fb_function *trained, const fb_table *own) {
  const auto all = tablesOfKind(trained, FB_BLOCK);
  auto ran = all;
  erase_if(ran, [](const fb_table *table) {
    return none_of(recordsOf(*table), [](const fb_record &block) { return block.counts[0]; });
  });
  if (ran.empty() && !all.empty())
    ran.push_back(own ? own : all[0]);
  return ran;
}

// A lean function has them only if it is hot. A graph without a choice needs none.
bool hasFingerprints(const fb_table *graph) {
  return any_of(recordsOf(*graph), [](const fb_record &block) { return block.fingerprint; }) ||
         none_of(recordsOf(*graph), [](const fb_record &block) { return block.entry_count > 1; });
}

// A lean function that never ran has no graph.
void fillWithZeros(const FunctionSites &sites, Match &match) {
  match.blocks.resize(sites.blocks.size());
  for (const BlockSite &site : sites.blocks)
    match.edges.emplace_back(site.successors.size());
}

SmallVector<uint64_t, 2> edgeCountsOf(const fb_record &block) {
  return to_vector<2>(map_range(entriesOf(block), [](const fb_entry &edge) { return edge.count; }));
}

void copyGraph(const fb_table &graph, Match &match) {
  for (const fb_record &record : recordsOf(graph)) {
    match.blocks.push_back(record.counts[0]);
    match.edges.push_back(edgeCountsOf(record));
  }
}

// Estimates how often a block or a switch was reached.
double weightOf(const fb_record &record) {
  double sum = 0;
  for (const fb_entry &entry : entriesOf(record))
    sum += static_cast<double>(entry.count);
  return std::max(sum, static_cast<double>(record.counts[0]));
}

// Works out the counts of a control-flow graph that differs from the trained one.
class Rebuilder {
public:
  Rebuilder(const FunctionSites &sites, const fb_function *trained, const fb_table *own,
            Match &match)
      : sites(sites), trained(trained), own(own), match(match), measured(sites.blocks.size()) {
    flow.blocks.resize(sites.blocks.size());
    for (const BlockSite &site : sites.blocks)
      flow.edges.emplace_back(site.successors.size());
    flow.blocks[0] = match.invocations;
  }

  bool run() {
    placeDecisions(/*inSource=*/true);
    if (!match.edited || isLean(trained))
      placeDecisions(/*inSource=*/false);
    if (isLean(trained))
      placeInvokes();
    placeSwitches();
    placeGotos();
    const size_t keptCalls = placeCalls();
    match.kept = offered.count > 0 ? found.count / offered.count : 1;
    const bool keepsDecisions = found.sites > 0 && (found.sites >= MinKept * offered.sites ||
                                                    found.count >= MinKept * offered.count);
    const size_t calls = recordsOf(trained, FB_CALL).size();
    const bool keepsCalls = keptCalls > 0 && static_cast<double>(keptCalls) >= MinKept * calls;
    match.doubtful = !keepsDecisions && keptCalls < 2;
    if (match.edited && !keepsDecisions && !keepsCalls && (offered.sites > 0 || calls > 0))
      return false;
    inferFlow(sites.blocks, flow);
    if (own)
      placeRest();
    for (uint32_t block = 0; block < sites.blocks.size(); block++) {
      match.blocks.push_back(flow.blocks[block].value_or(0));
      match.edges.push_back(edgesOf(block));
    }
    return true;
  }

private:
  struct Tally {
    double sites = 0;
    double count = 0;

    void add(const fb_record &record) {
      sites++;
      count += weightOf(record);
    }
  };

  void setEdges(uint32_t block, ArrayRef<uint64_t> counts) {
    copy(counts, flow.edges[block].begin());
    measured.set(block);
  }

  // Pairs the blocks that test a condition of the source, or else all others that have a choice. A
  // block gets the sum over the trained graphs, provided that each of them has it.
  void placeDecisions(bool inSource) {
    const auto isWanted = [&](uint64_t fingerprint, size_t ways) {
      return ways > 1 && isSourceBranch(fingerprint) == inSource;
    };
    const auto blocks = to_vector(make_filter_range(sites.blocks, [&](const BlockSite &site) {
      return isWanted(site.fingerprint, site.successors.size());
    }));
    RecordList sums(blocks.size());
    BitVector lacking(blocks.size());
    for (const fb_table *graph : graphsThatRan(trained, own)) {
      RecordList records;
      for (const fb_record &record : recordsOf(*graph))
        if (isWanted(record.fingerprint, record.entry_count))
          records.push_back(&record);
      const RecordList paired = pairUp(blocks, records, blockHashFor(trained, UINT64_MAX));
      for (const auto &[index, site, record] : enumerate(blocks, paired))
        if (!record || record->entry_count != site.successors.size())
          lacking.set(index);
      match.sums.add(sums, paired);
      if (inSource || isLean(trained))
        tally(records, paired);
    }
    for (const auto &[index, site, sum] : enumerate(blocks, sums))
      if (sum && site.block && !lacking[index])
        setEdges(sites.blockNumbers.at(site.block), edgeCountsOf(*sum));
  }

  // A lean function has no records of calls, so one that found no block is taken not to throw.
  void placeInvokes() {
    for (const auto &[site, edges] : zip(sites.blocks, flow.edges))
      if (site.block && isa<InvokeInst>(site.block->getTerminator()) && !edges[1])
        edges[1] = 0;
  }

  void tally(const RecordList &records, const RecordList &paired) {
    for (const fb_record *record : records)
      offered.add(*record);
    for (const fb_record *record : paired)
      if (record)
        found.add(*record);
  }

  // A choice that only some builds have, such as that of a cleanup, goes as it did in their runs.
  void placeRest() {
    for (const auto &[block, record] : enumerate(recordsOf(*own))) {
      if (!is_contained(flow.edges[block], std::nullopt) || record.entry_count < 2 ||
          !record.counts[0])
        continue;
      const double scale = static_cast<double>(flow.blocks[block].value_or(record.counts[0])) /
                           static_cast<double>(record.counts[0]);
      for (const auto &[count, edge] : zip(flow.edges[block], entriesOf(record)))
        if (!count)
          count = static_cast<uint64_t>(std::min(static_cast<double>(edge.count) * scale, 0x1p63));
    }
    inferFlow(sites.blocks, flow);
  }

  // Cases are paired by their values. A new one gets a small share, so that it does not look cold.
  void placeSwitches() {
    for (const fb_record &record : recordsOf(trained, FB_SWITCH))
      offered.add(record);
    for (const auto &[site, record] :
         zip(sites.switches, pairUp(sites.switches, recordsOf(trained, FB_SWITCH)))) {
      if (!record)
        continue;
      found.add(*record);
      std::map<int64_t, uint64_t> cases;
      for (const fb_entry &entry : entriesOf(*record))
        cases[entry.value] = entry.count;
      const auto unseen = static_cast<uint64_t>(
          std::ceil(weightOf(*record) / NewDecisionFloor / site.instruction->getNumSuccessors()));
      SmallVector<uint64_t> counts{record->counts[0]};
      for (const auto &item : site.instruction->cases()) {
        auto old = cases.extract(caseValue(item.getCaseValue()->getValue(), site.isUnsigned));
        counts.push_back(old ? old.mapped() : unseen);
      }
      for (const auto &[value, count] : cases)
        counts[0] = SaturatingAdd(counts[0], count);
      setEdges(sites.blockNumbers.at(site.instruction->getParent()), counts);
    }
  }

  // A goto's fingerprint covers the labels that it can reach, and their order.
  void placeGotos() {
    const ArrayRef<fb_record> records = recordsOf(trained, FB_COMPGOTO);
    if (records.empty() || sites.gotos.empty() || any_of(records, [&](const fb_record &record) {
          return record.entry_count != sites.gotoTargets.size() ||
                 record.fingerprint != sites.gotos[0].fingerprint;
        }))
      return;
    SmallVector<uint64_t> counts(sites.dispatch->getNumSuccessors());
    for (const fb_record &record : records)
      for (const auto &[target, entry] : zip(sites.gotoTargets, entriesOf(record)))
        counts[target.successor] = SaturatingAdd(counts[target.successor], entry.count);
    setEdges(sites.blockNumbers.at(sites.dispatch->getParent()), counts);
  }

  // A call's count gives the count of its block. Returns how many of the trained calls remain.
  size_t placeCalls() {
    size_t kept = 0;
    for (const auto &[site, record] :
         zip(sites.calls, pairUp(sites.calls, recordsOf(trained, FB_CALL)))) {
      if (!record)
        continue;
      kept++;
      const uint32_t block = sites.blockNumbers.at(site.call->getParent());
      if (!flow.blocks[block] && !measured[block])
        flow.blocks[block] = record->counts[FB_ENTRY];
      if (isa<InvokeInst>(site.call)) {
        const uint64_t exits = record->counts[FB_EXIT];
        setEdges(block, {exits, std::max(record->counts[FB_ENTRY], exits) - exits});
      }
    }
    return kept;
  }

  SmallVector<uint64_t, 2> edgesOf(uint32_t block) const {
    SmallVector<uint64_t, 2> counts;
    for (const MaybeCount &count : flow.edges[block]) {
      if (!count)
        return {};
      counts.push_back(*count);
    }
    if (!measured[block] && match.edited && sites.blocks[block].decider)
      for (uint64_t &count : counts)
        count = std::max(count, divideCeil(flow.blocks[block].value_or(0), NewDecisionFloor));
    return counts;
  }

  const FunctionSites &sites;
  const fb_function *trained;
  const fb_table *own; // The trained table that has this very graph, or null.
  Match &match;
  Flow flow;
  BitVector measured; // The block's edges come straight from a record.
  Tally offered;      // All trained decisions.
  Tally found;        // Those of them that were paired with a site.
};

} // namespace

bool matchBlocks(const FunctionSites &sites, const fb_function *trained, Match &match) {
  const fb_table *own = graphOf(trained, sites);
  const auto graphs = graphsThatRan(trained, own);
  if (graphs.size() == 1 && graphs[0] == own)
    copyGraph(*own, match);
  else if (isLean(trained) && !match.edited && graphs.empty())
    fillWithZeros(sites, match);
  else
    return (!isLean(trained) || (!graphs.empty() && all_of(graphs, hasFingerprints))) &&
           Rebuilder(sites, trained, own, match).run();
  match.doubtful = sites.conditions.empty() && sites.loops.empty() && sites.switches.empty();
  return true;
}

} // namespace instr
