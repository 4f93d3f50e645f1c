#include "match.h"

using namespace llvm;

namespace instr {
namespace {

const fb_table *graphOf(const fb_function *trained, uint64_t shape) {
  for (size_t i = 0; i < fb_function_table_count(trained); i++)
    if (const fb_table *table = fb_function_table(trained, i);
        table->kind == FB_BLOCK && table->shape == shape)
      return table;
  return nullptr;
}

std::vector<const fb_record *> pair(size_t count, ArrayRef<fb_record> records) {
  std::vector<const fb_record *> result(count);
  if (records.size() == count)
    for (size_t i = 0; i < count; i++)
      result[i] = &records[i];
  return result;
}

} // namespace

std::optional<Match> matchSites(const FunctionSites &sites, const fb_function *trained) {
  const fb_table *graph = graphOf(trained, sites.graphShape);
  if (!graph || fb_function_identity(trained)->checksum != sites.identity.checksum ||
      graph->record_count != sites.blocks.size())
    return std::nullopt;
  Match match;
  match.invocations = fb_function_invocations(trained);
  for (const auto &[site, record] : zip(sites.blocks, recordsOf(*graph))) {
    if (record.entry_count != site.successors.size())
      return std::nullopt;
    match.blocks.push_back(record.counts[0]);
    auto &edges = match.edges.emplace_back();
    for (const fb_entry &edge : entriesOf(record))
      edges.push_back(edge.count);
  }
  match.branches = pair(sites.branches.size(), recordsOf(trained, FB_BRANCH));
  match.icalls = pair(sites.icalls.size(), recordsOf(trained, FB_ICALL));
  match.values = pair(sites.values.size(), recordsOf(trained, FB_VALUE));
  return match;
}

} // namespace instr
