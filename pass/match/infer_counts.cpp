// A block's count is the sum of its incoming edges, and of its outgoing ones. Whenever one of those
// equations has a single unknown left, it is solved.
#include "match/infer_counts.h"

using namespace llvm;

namespace instr {
namespace {

struct Equation {
  uint32_t block = 0;
  SmallVector<std::pair<uint32_t, uint32_t>, 2> edges;
  uint32_t unknown = 0;
  uint64_t sum = 0; // The sum of the edges whose counts are known.
};

class Solver {
public:
  Solver(ArrayRef<BlockSite> blocks, Flow &flow)
      : blocks(blocks), flow(flow), equations(2 * blocks.size()) {
    for (uint32_t from = 0; from < blocks.size(); from++) {
      equations[into(from)].block = equations[outOf(from)].block = from;
      for (const auto &[successor, to] : enumerate(blocks[from].successors))
        for (Equation *equation : {&equations[outOf(from)], &equations[into(to)]}) {
          equation->edges.emplace_back(from, successor);
          equation->unknown += !flow.edges[from][successor];
          equation->sum = SaturatingAdd(equation->sum, flow.edges[from][successor].value_or(0));
        }
    }
  }

  void run() {
    for (uint32_t id = equations.size(); id-- > 0;)
      pending.push_back(id);
    while (!pending.empty())
      solve(equations[pending.pop_back_val()]);
  }

private:
  static uint32_t into(uint32_t block) { return 2 * block; }
  static uint32_t outOf(uint32_t block) { return 2 * block + 1; }

  void solve(const Equation &equation) {
    MaybeCount &total = flow.blocks[equation.block];
    if (equation.edges.empty())
      return;
    if (!total && equation.unknown == 0) {
      total = equation.sum;
      pending.append({into(equation.block), outOf(equation.block)});
    } else if (total && equation.unknown > 0 && (equation.unknown == 1 || *total == 0)) {
      // Counts from before an edit need not add up, so the difference is clamped at 0.
      const uint64_t rest = *total - std::min(*total, equation.sum);
      for (const auto &[from, successor] : equation.edges)
        if (!flow.edges[from][successor])
          setEdge(from, successor, rest);
    }
  }

  void setEdge(uint32_t from, uint32_t successor, uint64_t count) {
    flow.edges[from][successor] = count;
    for (const uint32_t id : {outOf(from), into(blocks[from].successors[successor])}) {
      equations[id].unknown--;
      equations[id].sum = SaturatingAdd(equations[id].sum, count);
      pending.push_back(id);
    }
  }

  ArrayRef<BlockSite> blocks;
  Flow &flow;
  std::vector<Equation> equations;
  SmallVector<uint32_t> pending;
};

} // namespace

void inferFlow(ArrayRef<BlockSite> blocks, Flow &flow) {
  Solver(blocks, flow).run();
}

} // namespace instr
