/* Orders the hot functions, so that each is near its most frequent caller. */
#ifndef INSTR_DRIVER_ORDER_CLUSTER_H
#define INSTR_DRIVER_ORDER_CLUSTER_H

#include "driver/order_graph.h"

/* Fills `order` with the numbers of the hot nodes, and returns how many there are. */
size_t cluster_hot_nodes(const order_graph *graph, size_t *order);

#endif
