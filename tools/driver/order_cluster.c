/* Call-chain clustering (Ottoni and Maher, "Optimizing Function Placement for Large-Scale
 * Data-Center Applications"). A cluster is a sequence of functions. Its density is the number of
 * instructions that it executed, divided by its size. Each function starts as a cluster of its own.
 * From the densest function down, its cluster is appended to that of its most frequent caller. The
 * clusters are then laid out by falling density. */
#include "driver/order_cluster.h"

#include "support/count.h"
#include "support/memory.h"

#include <stdlib.h>

enum {
  /* In IR instructions. That is about a megabyte of code, beyond which nearness gains little. */
  MAX_CLUSTER_SIZE = 256 * 1024,
  /* A merge may not lower the density of the caller's cluster by more than this factor. */
  MAX_DENSITY_LOSS = 8
};

/* Each node has one of these. A cluster's first node is its leader, and only there are `last`,
 * `size` and `work` up to date. */
typedef struct {
  size_t leader;
  size_t next;
  size_t last;
  double size;
  double work;
  size_t best_caller;
  uint64_t best_count;
  uint64_t pending; /* While a caller is being examined, the sum of its calls of this node. */
} cluster;

static double density(const cluster *run) {
  return run->work / run->size;
}

static int by_density(const void *left_item, const void *right_item, void *context) {
  const cluster *clusters = context;
  size_t left = *(const size_t *)left_item;
  size_t right = *(const size_t *)right_item;
  double difference = density(&clusters[right]) - density(&clusters[left]);
  return difference > 0 ? 1 : difference < 0 ? -1 : fb_compare_numbers(left, right);
}

static void offer_caller(const order_graph *graph, cluster *clusters, size_t caller) {
  size_t first = graph->nodes[caller].first_call;
  size_t end = first + graph->nodes[caller].call_count;
  for (size_t i = first; i < end; i++) {
    cluster *callee = &clusters[graph->calls[i].callee];
    callee->pending = fb_add_counts(callee->pending, graph->calls[i].count);
  }
  for (size_t i = first; i < end; i++) {
    cluster *callee = &clusters[graph->calls[i].callee];
    if (graph->calls[i].callee != caller && callee->pending > callee->best_count) {
      callee->best_caller = caller;
      callee->best_count = callee->pending;
    }
    callee->pending = 0;
  }
}

static size_t leader_of(cluster *clusters, size_t node) {
  while (clusters[node].leader != node)
    node = clusters[node].leader = clusters[clusters[node].leader].leader;
  return node;
}

/* Appends the node's cluster to its caller's. The node is still its cluster's leader, since only
 * this call can end that. */
static void join_caller(cluster *clusters, size_t node) {
  cluster *tail = &clusters[node];
  if (tail->best_caller == NO_NODE)
    return;
  size_t leader = leader_of(clusters, tail->best_caller);
  cluster *head = &clusters[leader];
  double size = head->size + tail->size;
  double work = head->work + tail->work;
  if (head == tail || size > MAX_CLUSTER_SIZE || work / size < density(head) / MAX_DENSITY_LOSS)
    return;
  clusters[head->last].next = node;
  head->last = tail->last;
  head->size = size;
  head->work = work;
  tail->leader = leader;
}

size_t cluster_hot_nodes(const order_graph *graph, size_t *order) {
  cluster *clusters = allocate(graph->node_count, sizeof *clusters);
  size_t *hot = allocate(graph->node_count, sizeof *hot);
  size_t hot_count = 0;
  for (size_t i = 0; i < graph->node_count; i++) {
    const order_node *node = &graph->nodes[i];
    clusters[i] = (cluster){.leader = i,
                            .next = NO_NODE,
                            .last = i,
                            .size = node->size ? (double)node->size : 1,
                            .work = (double)node->work,
                            .best_caller = NO_NODE};
    if (node->is_hot)
      hot[hot_count++] = i;
  }
  for (size_t i = 0; i < hot_count; i++)
    offer_caller(graph, clusters, hot[i]);
  qsort_r(hot, hot_count, sizeof *hot, by_density, clusters);
  for (size_t i = 0; i < hot_count; i++)
    join_caller(clusters, hot[i]);

  qsort_r(hot, hot_count, sizeof *hot, by_density, clusters);
  size_t count = 0;
  for (size_t i = 0; i < hot_count; i++)
    if (clusters[hot[i]].leader == hot[i])
      for (size_t node = hot[i]; node != NO_NODE; node = clusters[node].next)
        order[count++] = node;
  free(hot);
  free(clusters);
  return count;
}
