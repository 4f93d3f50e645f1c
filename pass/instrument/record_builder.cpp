#include "instrument/record_builder.h"

#include "abi/counters_abi.h"
#include "support/hash.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace instr {
namespace {

fb_entry numberEntry(int64_t value) {
  return {value, "", "", 0};
}

fb_entry caseEntry(const APInt &value, bool isUnsigned, Compilation &compilation) {
  fb_entry entry = numberEntry(caseValue(value, isUnsigned));
  if (!(isUnsigned ? value.isIntN(64) : value.isSignedIntN(64)))
    entry.name = compilation.save(toString(value, 10, !isUnsigned));
  return entry;
}

// Recovers the bounds of a case range from Clang's test, `selector - low <= high - low`.
fb_entry rangeEntry(const BranchInst &test, bool isUnsigned, Compilation &compilation) {
  const auto *comparison = cast<ICmpInst>(test.getCondition());
  const APInt &span = cast<ConstantInt>(comparison->getOperand(1))->getValue();
  const APInt &low =
      cast<ConstantInt>(cast<Instruction>(comparison->getOperand(0))->getOperand(1))->getValue();
  fb_entry entry = caseEntry(low, isUnsigned, compilation);
  entry.name = compilation.save(toString(low, 10, !isUnsigned) + "..." +
                                toString(low + span, 10, !isUnsigned));
  return entry;
}

fb_record finishRecord(const Record &record, const CounterExpressions &sums,
                       Compilation &compilation) {
  SmallVector<uint64_t, FB_LOOP_COUNTS> counts;
  for (const Term term : record.counts)
    counts.push_back(sums.numberOf(term));
  SmallVector<fb_entry, 2> entries = record.entries;
  for (fb_entry &entry : entries)
    entry.count = sums.numberOf(static_cast<Term>(entry.count));
  fb_record result = record.fixed;
  result.count_count = counts.size();
  result.counts = compilation.keep<uint64_t>(counts);
  result.entry_count = entries.size();
  result.entries = compilation.keep<fb_entry>(entries);
  return result;
}

} // namespace

RecordBuilder::RecordBuilder(const FunctionSites &sites, Compilation &compilation)
    : graphShape(sites.graphShape) {
  for (const Site &site : sites.branches)
    add(FB_BRANCH, site);
  for (const Site &site : sites.loops)
    add(FB_LOOP, site);
  for (const LogicSite &site : sites.circuits)
    add(FB_SHORT_CIRCUIT, site).fixed.flags =
        compilation.source()[site.source].kind == SourceSite::Or ? FB_RECORD_OR : 0;
  for (const SwitchSite &site : sites.switches)
    addSwitch(site, compilation);
  for (const Site &site : sites.gotos) {
    Record &record = add(FB_COMPGOTO, site);
    for (const GotoTarget &target : sites.gotoTargets)
      record.entries.push_back({target.line, target.name, "", 0});
  }
  for (const CallSite &site : sites.calls)
    add(FB_CALL, site, site.callee);
  for (const Site &site : sites.icalls)
    add(FB_ICALL, site).fixed.flags = FB_RECORD_OPEN;
  for (const ValueSite &site : sites.values)
    add(FB_VALUE, site, site.kind).fixed.flags =
        FB_RECORD_OPEN | (site.isUnsigned ? FB_RECORD_UNSIGNED : 0);
  for (const BlockSite &site : sites.blocks)
    addBlock(site, sites.markers, compilation);

  for (const Site &site : sites.conditions)
    add(FB_PREDICTION, site);
  for (const LoopSite &site : sites.loops) {
    Record &record = add(FB_TRIPS, site);
    for (unsigned i = 0; i < INSTR_TRIP_BUCKETS; i++)
      record.entries.push_back(numberEntry(static_cast<int64_t>(instr_trip_bound(i))));
  }
  for (const SampleSite &site : sites.samples)
    add(FB_SAMPLE, site, site.kind).fixed.flags = FB_RECORD_OPEN;
  if (compilation.options().strides)
    for (const Site &site : sites.accesses)
      add(FB_STRIDE, site).fixed.flags = FB_RECORD_OPEN;
  if (!(sites.identity.flags & FB_FUNCTION_LATE))
    addMatchingTables(sites, compilation);
}

void RecordBuilder::addMatchingTables(const FunctionSites &sites, Compilation &compilation) {
  const auto addTable = [&](MatchingTable kind, const auto &items, auto fill) {
    SmallVector<fb_record> records;
    Hash shape;
    for (const auto &item : items) {
      fb_record &record = records.emplace_back();
      record.name = "";
      record.position = sites.identity.position;
      fill(record, item);
      shape.add(record.fingerprint).add(record.size);
    }
    if (!records.empty())
      matchingTables.push_back({kind, static_cast<uint32_t>(records.size()), shape.value(),
                                compilation.keep<fb_record>(records)});
  };
  auto ids = sites.sourceSites();
  ids.remove_if([&](SiteId id) { return sites.source()[id].kind == SourceSite::Region; });
  addTable(NamelessTable, ids, [&](fb_record &record, SiteId id) {
    record.fingerprint = sites.source()[id].fingerprint;
    record.size = sites.source()[id].nameless;
  });
  if (const auto *found = compilation.numbered.find(&sites.function);
      found != compilation.numbered.end())
    addTable(NumberedKeysTable, found->second,
             [](fb_record &record, uint64_t key) { record.fingerprint = key; });
}

Record &RecordBuilder::add(fb_kind kind, const Site &site, const char *name) {
  Record &record = tables[kind].emplace_back();
  record.fixed.fingerprint = site.fingerprint;
  record.fixed.position = site.position;
  record.fixed.name = name;
  return record;
}

void RecordBuilder::addSwitch(const SwitchSite &site, Compilation &compilation) {
  Record &record = add(FB_SWITCH, site);
  record.fixed.flags = site.isUnsigned ? FB_RECORD_UNSIGNED : 0;
  for (const auto &item : site.instruction->cases())
    record.entries.push_back(
        caseEntry(item.getCaseValue()->getValue(), site.isUnsigned, compilation));
  for (const BranchInst *test : reverse(site.ranges))
    record.entries.push_back(rangeEntry(*test, site.isUnsigned, compilation));
}

void RecordBuilder::addBlock(const BlockSite &site, const Markers &markers,
                             Compilation &compilation) {
  Record &record = add(FB_BLOCK, site);
  for (const uint32_t next : site.successors)
    record.entries.push_back(numberEntry(next));
  if (!site.block)
    return;

  SmallDenseSet<std::pair<const char *, uint32_t>, 8> seen;
  SmallVector<fb_position, 8> lines;
  for (const Instruction &instruction : *site.block) {
    if (markers.isAnchor(instruction) || isa<AllocaInst>(instruction) ||
        instruction.isLifetimeStartOrEnd())
      continue;
    record.fixed.size++;
    const fb_position position = compilation.positionOf(instruction.getDebugLoc());
    if (position.line && seen.insert({position.file, position.line}).second)
      lines.push_back({position.file, position.line, 0});
  }
  record.fixed.line_count = lines.size();
  record.fixed.lines = compilation.keep<fb_position>(lines);
}

uint32_t RecordBuilder::tableIndex(fb_kind kind) const {
  return std::count_if(tables.begin(), tables.begin() + kind,
                       [](const std::vector<Record> &table) { return !table.empty(); });
}

ArrayRef<fb_table> RecordBuilder::finish(const CounterExpressions &sums,
                                         Compilation &compilation) const {
  SmallVector<fb_table> result;
  for (uint32_t kind = 0; kind < tables.size(); kind++) {
    std::vector<fb_record> records;
    records.reserve(tables[kind].size());
    Hash shape;
    for (const Record &record : tables[kind]) {
      records.push_back(finishRecord(record, sums, compilation));
      shape.add(record.fixed.fingerprint);
    }
    if (!records.empty())
      result.push_back({kind, static_cast<uint32_t>(records.size()),
                        kind == FB_BLOCK ? graphShape : shape.value(),
                        compilation.keep<fb_record>(records)});
  }
  if (regions)
    result.push_back(
        {FB_REGIONS, 1, regions->second,
         compilation.keep<fb_record>(finishRecord(regions->first, sums, compilation))});
  result.append(matchingTables);
  return {compilation.keep<fb_table>(result), result.size()};
}

} // namespace instr
