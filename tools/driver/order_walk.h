/* Orders functions by when they first ran. */
#ifndef INSTR_DRIVER_ORDER_WALK_H
#define INSTR_DRIVER_ORDER_WALK_H

#include "driver/order_graph.h"

/* Fills `order` with the numbers of all nodes, and returns how many there are. */
size_t order_by_first_run(const order_graph *graph, size_t *order);

#endif
