/* Immediate dominators by the Semi-NCA algorithm, in 16 bytes for each node and 8 for each edge to an earlier node. */
#pragma once

#include "base/base.h"

typedef uint32_t NodeId; /* In depth-first order; the root is 0. */
#define NO_NODE UINT32_MAX

typedef struct Graph {
    /* The target of the node's next edge, or NO_NODE. `*cursor` starts at 0 and is the graph's to advance.
     * The graph numbers its nodes as it first returns them: 1, 2, 3 and so on. */
    NodeId (*next_edge)(struct Graph *graph, NodeId node, uint32_t *cursor);
} Graph;

#define DOMINATOR_SPARE_ARRAYS 3
#define DOMINATOR_NODE_BYTES ((1 + DOMINATOR_SPARE_ARRAYS) * sizeof(NodeId))
#define DOMINATOR_EDGE_BYTES 8

typedef struct {
    uint32_t most_nodes, most_edges;         /* Set by the caller. Edges past the limit are left out. */
    uint32_t count, edge_count;              /* They grow during the search. */
    NodeId *dominator;                       /* Lower than its node, but for the root's. */
    uint32_t *spare[DOMINATOR_SPARE_ARRAYS]; /* A word for each node, for the caller to use afterwards. */
} Dominators;

/* False if there is no address space for the limits. Memory is touched only as the graph needs it. */
bool dominators_compute(Dominators *result, Graph *graph);
void dominators_free(Dominators *result);
