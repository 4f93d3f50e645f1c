#include "instrument/region_counts.h"

#include <llvm/IR/Module.h>
#include <llvm/Support/Path.h>

using namespace llvm;

namespace instr {
namespace {

// The terms that a function has for the parts of regions. Code that was not emitted has none.
class PartTerms {
public:
  PartTerms(ProbeBuilder &prober, EdgeCounts &edges) {
    const FunctionSites &sites = prober.sites;
    add({}, prober.sums.input(prober.layout.first[INSTR_PROBE_INVOKE]));
    const auto addRecords = [&](const auto &list, fb_kind table, RegionPart::Kind kind) {
      for (const auto &[id, site] : enumerate(list))
        for (const auto &[index, term] : enumerate(prober.records.at(table, id).counts))
          add({kind, site.source, static_cast<int64_t>(index)}, term);
    };
    addRecords(sites.branches, FB_BRANCH, RegionPart::Branch);
    addRecords(sites.circuits, FB_SHORT_CIRCUIT, RegionPart::Circuit);
    addRecords(sites.loops, FB_LOOP, RegionPart::Loop);

    DenseMap<const Value *, const Record *> switches;
    for (const auto &[id, site] : enumerate(sites.switches))
      switches[site.instruction->getCondition()] = &prober.records.at(FB_SWITCH, id);
    for (const Marker &marker : sites.markers) {
      if (const Record *record = switches.lookup(marker.anchor)) {
        add({RegionPart::Default, marker.site}, record->counts[0]);
        for (const fb_entry &entry : record->entries)
          add({RegionPart::Case, marker.site, entry.value}, static_cast<Term>(entry.count));
      } else if (is_contained({SourceSite::Region, SourceSite::Label},
                              sites.sourceOf(marker).kind)) {
        const std::optional<Term> passes = edges.before(marker.anchor);
        add({RegionPart::Passes, marker.site}, passes ? *passes : prober.insertFlow(marker.anchor));
      }
    }
  }

  // A site has several terms if its code was emitted several times.
  ArrayRef<Term> of(const RegionPart &part) const {
    const auto found = terms.find({part.kind, part.site, part.index});
    return found == terms.end() ? ArrayRef<Term>() : found->second;
  }

private:
  void add(const RegionPart &part, Term term) {
    terms[{part.kind, part.site, part.index}].push_back(term);
  }

  DenseMap<std::tuple<uint32_t, SiteId, int64_t>, SmallVector<Term, 1>> terms;
};

// Functions whose names differ only in numbers share a key. The right one is that with this
// function's sites. Returns null if that leaves several that differ.
const ClangRegions *regionsOf(const FunctionSites &sites, const PartTerms &terms) {
  const auto [first, last] =
      sites.source().regions.equal_range(regionKeyOf(sites.function.getName()));
  const ClangRegions *best = nullptr;
  std::ptrdiff_t mostFound = -1;
  for (const auto &[key, regions] : make_range(first, last)) {
    const std::ptrdiff_t found = count_if(regions.parts, [&](const auto &part) {
      return part.second.kind != RegionPart::Entry && !terms.of(part.second).empty();
    });
    if (found > mostFound)
      best = &regions;
    else if (found == mostFound && best &&
             (regions.hash != best->hash || regions.counterCount != best->counterCount))
      best = nullptr;
    mostFound = std::max(mostFound, found);
  }
  return best;
}

// Whether this is a thunk, an initialiser or another helper for which Clang has no declaration.
bool isSynthetic(StringRef name) {
  return any_of(
      ArrayRef<StringRef>{"_ZT", "__cxx_global_", "_GLOBAL__", "__clang_", "__tls_init", "__dtor_"},
      [&](StringRef prefix) { return name.starts_with(prefix); });
}

} // namespace

void countRegions(ProbeBuilder &prober, EdgeCounts &edges) {
  const Function &function = prober.sites.function;
  if (prober.sites.source().regions.empty())
    return;
  const PartTerms terms(prober, edges);
  const ClangRegions none;
  const ClangRegions *regions =
      isSynthetic(function.getName()) ? &none : regionsOf(prober.sites, terms);
  if (!regions)
    return;

  // The last sum is that of the unknown parts.
  std::vector<SmallVector<Term, 2>> sums(regions->counterCount + 1);
  for (const auto &[counter, part] : regions->parts)
    append_range(sums[std::min(counter, regions->counterCount)], terms.of(part));
  Record record;
  for (const auto &sum : ArrayRef(sums).drop_back())
    record.entries.push_back({0, "", "", static_cast<uint64_t>(prober.sums.sum(sum))});
  record.counts = {prober.sums.sum(sums.back())};

  // Clang's name for a function with internal linkage starts with that of the main file.
  const StringRef file = function.hasLocalLinkage()
                             ? sys::path::filename(function.getParent()->getSourceFileName())
                             : "";
  record.fixed.name = "";
  record.fixed.position.file = prober.training.compilation->save(file);
  prober.records.setRegions(std::move(record), regions->hash);
}

} // namespace instr
