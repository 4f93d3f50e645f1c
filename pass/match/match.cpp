// If a function has the same control-flow graph as in training, every count applies as it is.
// Otherwise, after an edit or at another -O level, each decision (a branch or a switch in the
// source) is paired with its record by its fingerprint, and the other counts are inferred.
#include "match/match.h"

#include "match/fingerprint_diff.h"
#include "match/infer_counts.h"
#include "support/matching_tables.h"

#include <llvm/ADT/BitVector.h>
#include <llvm/IR/Constants.h>

#include <cmath>
#include <map>
#include <set>

using namespace llvm;

namespace instr {
namespace {

// An edited function is still the same one if it keeps this share of its decisions, by number or
// by count, or of its calls.
constexpr double MinKept = 0.5;
// A decision that training never saw sends at least 1/NewDecisionFloor of its count each way.
constexpr uint64_t NewDecisionFloor = 16;

const fb_table *graphOf(const fb_function *trained, const FunctionSites &sites) {
  const auto fits = [](const auto &pair) {
    return std::get<0>(pair).successors.size() == std::get<1>(pair).entry_count;
  };
  for (size_t i = 0; i < fb_function_table_count(trained); i++)
    if (const fb_table *table = fb_function_table(trained, i);
        table->kind == FB_BLOCK && isSameHash(trained, table->shape, sites.graphShape) &&
        table->record_count == sites.blocks.size() &&
        all_of(zip(sites.blocks, recordsOf(*table)), fits))
      return table;
  return nullptr;
}

template <class Sites> RecordList pairUp(const Sites &sites, ArrayRef<const fb_record *> records) {
  SmallVector<uint64_t> now;
  SmallVector<uint64_t> then;
  for (const Site &site : sites)
    now.push_back(site.fingerprint);
  for (const fb_record *record : records)
    then.push_back(record->fingerprint);
  RecordList result;
  for (const uint32_t index : align(now, then))
    result.push_back(index == Unmatched ? nullptr : records[index]);
  return result;
}

template <class Sites>
RecordList pairUp(const Sites &sites, const fb_function *trained, fb_kind kind) {
  return pairUp(sites, to_vector(map_range(recordsOf(trained, kind),
                                           [](const fb_record &record) { return &record; })));
}

// A lean function has no fingerprints, so its records apply in order or not at all.
RecordList pairInOrder(size_t count, ArrayRef<fb_record> records, bool edited) {
  RecordList result(count);
  for (size_t i = 0; !edited && records.size() == count && i < count; i++)
    result[i] = &records[i];
  return result;
}

// A lean function that never ran has no graph.
void fillWithZeros(const FunctionSites &sites, Match &match) {
  match.blocks.resize(sites.blocks.size());
  for (const BlockSite &site : sites.blocks)
    match.edges.emplace_back(site.successors.size());
}

void copyGraph(const fb_table &graph, Match &match) {
  for (const fb_record &record : recordsOf(graph)) {
    match.blocks.push_back(record.counts[0]);
    auto &edges = match.edges.emplace_back();
    for (const fb_entry &edge : entriesOf(record))
      edges.push_back(edge.count);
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
  Rebuilder(const FunctionSites &sites, const fb_function *trained, Match &match)
      : sites(sites), trained(trained), match(match), measured(sites.blocks.size()) {
    flow.blocks.resize(sites.blocks.size());
    for (const BlockSite &site : sites.blocks)
      flow.edges.emplace_back(site.successors.size());
    flow.blocks[0] = match.invocations;
  }

  bool run() {
    placeBranches();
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

  void placeBranches() {
    RecordList records;
    for (const fb_record &record : recordsOf(trained, FB_BLOCK))
      if (record.entry_count == 2 && isSourceBranch(record.fingerprint)) {
        records.push_back(&record);
        offered.add(record);
      }
    const auto blocks = to_vector(make_filter_range(
        sites.blocks, [](const BlockSite &site) { return isSourceBranch(site.fingerprint); }));
    for (const auto &[site, record] : zip(blocks, pairUp(blocks, records)))
      if (record) {
        setEdges(sites.blockNumbers.at(site.block),
                 {record->entries[0].count, record->entries[1].count});
        found.add(*record);
      }
  }

  // Cases are paired by their values. A new one gets a small share, so that it does not look cold.
  void placeSwitches() {
    for (const fb_record &record : recordsOf(trained, FB_SWITCH))
      offered.add(record);
    for (const auto &[site, record] :
         zip(sites.switches, pairUp(sites.switches, trained, FB_SWITCH))) {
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
    for (const auto &[site, record] : zip(sites.calls, pairUp(sites.calls, trained, FB_CALL))) {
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
  Match &match;
  Flow flow;
  BitVector measured; // The block's edges come straight from a record.
  Tally offered;      // All trained decisions.
  Tally found;        // Those of them that were paired with a site.
};

} // namespace

void Match::subtract(const Match &part) {
  const auto take = [](uint64_t &from, uint64_t count) { from -= std::min(from, count); };
  take(invocations, part.invocations);
  for (const auto &[mine, theirs] : zip(blocks, part.blocks))
    take(mine, theirs);
  for (const auto &[mine, theirs] : zip(edges, part.edges))
    for (const auto &[count, taken] : zip(mine, theirs))
      take(count, taken);
}

void undoVariableRenaming(FunctionSites &sites, const fb_function *trained, SourceSites &source) {
  if (hasChecksum(trained, sites.identity.checksum))
    return;
  ArrayRef<fb_record> records;
  for (size_t i = 0; i < fb_function_table_count(trained); i++)
    if (const fb_table *table = fb_function_table(trained, i); table->kind == NamelessTable)
      records = recordsOf(*table);

  // Names are the better evidence, so a fingerprint that both versions have is left alone.
  const auto ids = sites.sourceSites();
  std::set<uint64_t> present;
  for (const SiteId id : ids)
    present.insert(source[id].fingerprint);
  std::set<uint64_t> kept;
  std::map<uint32_t, uint64_t> vanished; // By nameless fingerprint.
  for (const fb_record &record : records) {
    if (present.count(record.fingerprint))
      kept.insert(record.fingerprint);
    else
      vanished[record.size] = record.fingerprint;
  }
  bool changed = false;
  for (const SiteId id : ids)
    if (SourceSite &site = source[id];
        !kept.count(site.fingerprint) && vanished.count(site.nameless)) {
      site.fingerprint = vanished[site.nameless];
      changed = true;
    }
  if (changed)
    sites.enumerateAgain();
}

std::optional<Match> matchSites(const FunctionSites &sites, const fb_function *trained) {
  Match match;
  match.invocations = fb_function_invocations(trained);
  match.edited = !hasChecksum(trained, sites.identity.checksum);
  const fb_table *graph = graphOf(trained, sites);
  if (graph || (isLean(trained) && !match.edited && recordsOf(trained, FB_BLOCK).empty())) {
    if (graph)
      copyGraph(*graph, match);
    else
      fillWithZeros(sites, match);
    match.doubtful = sites.conditions.empty() && sites.loops.empty() && sites.switches.empty();
  } else if (isLean(trained) || !Rebuilder(sites, trained, match).run()) {
    return std::nullopt;
  }
  const auto pair = [&](const auto &list, fb_kind kind) {
    return isLean(trained) ? pairInOrder(list.size(), recordsOf(trained, kind), match.edited)
                           : pairUp(list, trained, kind);
  };
  match.branches = pair(sites.branches, FB_BRANCH);
  match.icalls = pair(sites.icalls, FB_ICALL);
  match.values = pair(sites.values, FB_VALUE);
  match.loops = pair(sites.loops, FB_LOOP);
  match.trips = pair(sites.loops, FB_TRIPS);
  match.conditions = pair(sites.conditions, FB_PREDICTION);
  match.samples = pair(sites.samples, FB_SAMPLE);
  match.accesses = pair(sites.accesses, FB_STRIDE);
  return match;
}

} // namespace instr
