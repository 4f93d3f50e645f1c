#include "lower/spanning_tree.h"

#include <llvm/ADT/IntEqClasses.h>

#include <numeric>

using namespace llvm;

namespace instr {

uint32_t SpanningTree::addEdge(uint32_t from, uint32_t to, double weight) {
  edges.push_back({from, to, weight});
  return edges.size() - 1;
}

void SpanningTree::solve(CounterExpressions &sums, function_ref<Term(uint32_t)> addCounter) {
  chooseTree();
  for (uint32_t id = 0; id < edges.size(); id++)
    if (edges[id].state == Edge::Open)
      setCount(id, addCounter(id));
  solveTree(sums);
}

// Finds a maximum spanning tree by Kruskal's algorithm. Among edges of equal weight the earliest
// gets the counter, which gives the right counts more often if the program dies between them.
void SpanningTree::chooseTree() {
  std::vector<uint32_t> order(edges.size());
  std::iota(order.begin(), order.end(), 0);
  llvm::sort(order, [&](uint32_t a, uint32_t b) {
    return std::tie(edges[a].weight, a) > std::tie(edges[b].weight, b);
  });

  IntEqClasses components(nodeCount);
  for (const uint32_t id : order) {
    Edge &edge = edges[id];
    if (edge.state == Edge::Open &&
        components.findLeader(edge.from) != components.findLeader(edge.to))
      edge.state = Edge::InTree;
    // Joining also shortens the paths to the leader, which findLeader does not.
    if (edge.state != Edge::Known)
      components.join(edge.from, edge.to);
  }
}

// Works inwards from the leaves: a node with one unknown edge determines it.
void SpanningTree::solveTree(CounterExpressions &sums) {
  std::vector<SmallVector<uint32_t, 3>> incident(nodeCount);
  std::vector<uint32_t> unknown(nodeCount);
  for (const auto &[id, edge] : enumerate(edges)) {
    if (edge.from == edge.to)
      continue;
    for (const uint32_t node : {edge.from, edge.to}) {
      incident[node].push_back(id);
      unknown[node] += edge.state == Edge::InTree;
    }
  }

  for (uint32_t leaf = 1; leaf < nodeCount; leaf++) {
    for (uint32_t node = leaf; node != Outside && unknown[node] == 1;) {
      Edge &last = edges[*find_if(incident[node],
                                  [&](uint32_t id) { return edges[id].state == Edge::InTree; })];
      SmallVector<Term> terms;
      for (const uint32_t id : incident[node]) {
        const bool sameSide = (edges[id].to == node) == (last.to == node);
        terms.push_back(sameSide ? -edges[id].count : edges[id].count);
      }
      last.count = sums.sum(terms);
      last.state = Edge::Known;
      unknown[last.from]--;
      unknown[last.to]--;
      node = last.from == node ? last.to : last.from;
    }
  }
}

} // namespace instr
