// Chooses the fewest and coldest edges to count, from which all others follow.
//
// Flow into a node equals flow out of it, so the edges of a spanning tree can be solved from the
// rest (Knuth and Stevenson, "Optimal measurement points for program frequency counts", 1973).
// The tree takes the heaviest edges.
#ifndef INSTR_LOWER_SPANNING_TREE_H
#define INSTR_LOWER_SPANNING_TREE_H

#include "instrument/counter_expressions.h"

namespace instr {

class SpanningTree {
public:
  // The node for everything outside the function: its callers, and the callees that may not return.
  // Flow is not assumed to be conserved at this node.
  static constexpr uint32_t Outside = 0;

  uint32_t addNode() { return nodeCount++; }
  uint32_t addEdge(uint32_t from, uint32_t to, double weight);

  // Gives the count of an edge that is counted by other means.
  void setCount(uint32_t edge, Term count) {
    edges[edge].count = count;
    edges[edge].state = Edge::Known;
  }

  // Gives each edge its count. `addCounter` is called for those that need a counter.
  void solve(CounterExpressions &sums, llvm::function_ref<Term(uint32_t edge)> addCounter);
  Term count(uint32_t edge) const { return edges[edge].count; }

private:
  struct Edge {
    uint32_t from;
    uint32_t to;
    double weight;
    Term count = 0;
    enum : uint8_t { Open, InTree, Known } state = Open;
  };

  void chooseTree();
  void solveTree(CounterExpressions &sums);

  uint32_t nodeCount = 1;
  std::vector<Edge> edges;
};

} // namespace instr
#endif
