/* A node dominates another if every path from the root to the other passes through it. In a heap, an object keeps alive
 * exactly the objects that it dominates. The immediate dominator is the nearest such node. It is found in three steps:
 *
 * 1. A depth-first search numbers the nodes and gives each a parent. All of a node's dominators are its ancestors.
 * 2. A node's semidominator is the lowest node that has a path to it through higher nodes only. Nodes are taken from
 *    last to first. An edge from a lower node offers that node. An edge from a higher node offers the least
 *    semidominator among that node and those of its ancestors that are already done, which `evaluate` finds.
 * 3. From first to last, the immediate dominator is the nearest common ancestor (the "NCA") of the parent and the
 *    semidominator, in the part of the dominator tree that has been built.
 *
 * A heap may have many millions of objects, so nothing recurses, and each step reuses the arrays of the one before. */
#include "inspect/explain/dominators.h"

#include "base/os.h"

typedef struct {
    NodeId source;
    uint32_t next; /* From 1; 0 ends the list. */
} BackEdge;

typedef struct {
    Dominators *result;
    NodeId *parent, *semi;
    /* Until a node has been processed, these hold its cursor and the head of its list of edges. */
    NodeId *ancestor, *least_semi;
    BackEdge *edges;
} Solver;

static size_t array_bytes_for(const Dominators *result) { return (size_t)result->most_nodes * DOMINATOR_NODE_BYTES; }

/* An edge from an earlier node bounds its target's semidominator at once, so only the others are kept. */
static void search(Solver *s, Graph *graph) {
    Dominators *result = s->result;
    result->count = 1;
    for (NodeId node = 0;;) {
        NodeId target = graph->next_edge(graph, node, &s->ancestor[node]);
        if (target == NO_NODE) {
            if (!node) return;
            node = s->parent[node];
        } else if (target == result->count) {
            s->parent[target] = s->semi[target] = node;
            node = result->count++;
        } else if (node < target) {
            s->semi[target] = MIN(s->semi[target], node);
        } else if (node > target && s->semi[target] && result->edge_count < result->most_edges) {
            s->edges[++result->edge_count] = (BackEdge){node, s->least_semi[target]};
            s->least_semi[target] = result->edge_count;
        }
    }
}

/* The least semidominator among the node and its ancestors above `floor`. The path is reversed on the way up, and
 * compressed on the way back, so that no stack is needed. */
static NodeId evaluate(Solver *s, NodeId node, NodeId floor) {
    NodeId below = NO_NODE;
    while (s->ancestor[node] > floor) {
        NodeId above = s->ancestor[node];
        s->ancestor[node] = below;
        below = node;
        node = above;
    }
    while (below != NO_NODE) {
        NodeId next = s->ancestor[below];
        s->ancestor[below] = s->ancestor[node];
        s->least_semi[below] = MIN(s->least_semi[below], s->least_semi[node]);
        node = below;
        below = next;
    }
    return s->least_semi[node];
}

static void solve(Solver *s) {
    uint32_t count = s->result->count;
    for (NodeId node = count - 1; node > 0; node--) {
        for (uint32_t edge = s->least_semi[node]; edge; edge = s->edges[edge].next) {
            NodeId candidate = evaluate(s, s->edges[edge].source, node);
            s->semi[node] = MIN(s->semi[node], candidate);
        }
        s->least_semi[node] = s->semi[node];
        s->ancestor[node] = s->parent[node];
    }
    /* The dominator is the nearest of the parent's dominators that is not below the semidominator. Skew-binary jumps
     * keep each search logarithmic, where a long list with shared elements would make a plain climb quadratic. */
    NodeId *dominator = s->parent, *jump = s->ancestor, *depth = s->least_semi;
    jump[0] = depth[0] = 0;
    for (NodeId node = 1; node < count; node++) {
        NodeId above = dominator[node], semi = s->semi[node];
        while (above > semi) above = jump[above] > semi ? jump[above] : dominator[above];
        dominator[node] = above;
        depth[node] = depth[above] + 1;
        NodeId far = jump[above];
        jump[node] = depth[above] - depth[far] == depth[far] - depth[jump[far]] ? jump[far] : above;
    }
}

bool dominators_compute(Dominators *result, Graph *graph) {
    size_t edge_bytes = ((size_t)result->most_edges + 1) * sizeof(BackEdge);
    result->dominator = TRY(os_map(AREA_INTERNAL, NULL, array_bytes_for(result)));
    BackEdge *edges = os_map(AREA_INTERNAL, NULL, edge_bytes);
    if (!edges) {
        dominators_free(result);
        return false;
    }
    for (size_t i = 0; i < DOMINATOR_SPARE_ARRAYS; i++)
        result->spare[i] = result->dominator + (i + 1) * result->most_nodes;
    Solver solver = {result, result->dominator, result->spare[0], result->spare[1], result->spare[2], edges};
    search(&solver, graph);
    solve(&solver);
    os_unmap(AREA_INTERNAL, edges, edge_bytes);
    return true;
}

void dominators_free(Dominators *result) { os_unmap(AREA_INTERNAL, result->dominator, array_bytes_for(result)); }
