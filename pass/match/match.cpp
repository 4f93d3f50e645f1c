#include "match/match.h"

#include "match/fingerprint_diff.h"
#include "match/match_blocks.h"
#include "support/matching_tables.h"

#include <map>
#include <set>

using namespace llvm;

namespace instr {
namespace {

// A lean function's sites have no fingerprints. An edit that leaves as many of a kind has most
// likely left the same ones. Its branches are only a few, which say where they belong.
RecordList pairInOrder(size_t count, const fb_table &table, bool edited) {
  RecordList result(count);
  for (const auto &[index, record] : enumerate(recordsOf(table))) {
    if (table.kind != FB_BRANCH && table.record_count == count)
      result[index] = &record;
    else if (table.kind == FB_BRANCH && !edited && record.size < count)
      result[record.size] = &record;
  }
  return result;
}

std::optional<Match> matchOne(const FunctionSites &sites, const fb_function *trained) {
  Match match;
  match.parts = {trained};
  match.invocations = fb_function_invocations(trained);
  match.edited = !hasChecksum(trained, sites.identity.checksum);
  if (!matchBlocks(sites, trained, match))
    return std::nullopt;
  const auto pair = [&](const auto &list, fb_kind kind) {
    RecordList sums(list.size());
    for (const fb_table *table : tablesOfKind(trained, kind))
      match.sums.add(sums, isLean(trained) ? pairInOrder(list.size(), *table, match.edited)
                                           : pairUp(list, recordsOf(*table)));
    return sums;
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

} // namespace

void undoVariableRenaming(FunctionSites &sites, const fb_function *trained, SourceSites &source) {
  if (hasChecksum(trained, sites.identity.checksum))
    return;
  ArrayRef<fb_record> records;
  for (const fb_table *table : tablesOfKind(trained, NamelessTable))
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

std::optional<Match> matchSites(const FunctionSites &sites, ArrayRef<const fb_function *> trained) {
  std::optional<Match> sum = matchOne(sites, trained[0]);
  for (const fb_function *twin : trained.drop_front())
    if (const std::optional<Match> more = matchOne(sites, twin); more && sum)
      sum->add(*more);
  return sum;
}

} // namespace instr
