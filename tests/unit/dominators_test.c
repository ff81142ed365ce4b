/* Dominators of random graphs, against the definition: d dominates n if n cannot be reached without d. */
#include "base/os.h"
#include "inspect/explain/dominators.h"

#include "../support/random.h"
#include "../support/unit.h"

#define MOST_VERTICES 48
#define MOST_EDGES 5
#define GRAPHS 3000
#define LONG_LIST 400000

typedef struct {
    Graph graph;
    uint32_t count, numbered;
    uint32_t edge_counts[MOST_VERTICES], edges[MOST_VERTICES][MOST_EDGES];
    uint32_t vertex_of[MOST_VERTICES], node_of[MOST_VERTICES];
} SmallGraph;

static NodeId next_small_edge(Graph *graph, NodeId node, uint32_t *cursor) {
    SmallGraph *g = (SmallGraph *)graph;
    uint32_t from = g->vertex_of[node];
    if (*cursor == g->edge_counts[from]) return NO_NODE;
    uint32_t to = g->edges[from][(*cursor)++];
    if (g->node_of[to] == NO_NODE) g->vertex_of[g->node_of[to] = g->numbered++] = to;
    return g->node_of[to];
}

/* Most edges of some graphs lead to a neighbour, which makes their trees deep. */
static void make_random(SmallGraph *g, Random *random) {
    *g = (SmallGraph){.graph = {next_small_edge}, .count = 1 + random_below(random, MOST_VERTICES), .numbered = 1};
    uint32_t most_edges = 1 + random_below(random, MOST_EDGES), locality = random_below(random, 10);
    for (uint32_t from = 0; from < g->count; from++) {
        g->node_of[from] = from ? NO_NODE : 0;
        g->edge_counts[from] = 1 + random_below(random, most_edges);
        for (uint32_t i = 0; i < g->edge_counts[from]; i++) {
            uint32_t reach = random_below(random, 10) < locality ? 3 : g->count;
            g->edges[from][i] = (from + 1 + random_below(random, reach)) % g->count;
        }
    }
}

static uint64_t reach_without(const SmallGraph *g, uint32_t removed, uint32_t from, uint64_t seen) {
    if (from == removed || (seen >> from & 1)) return seen;
    seen |= UINT64_C(1) << from;
    for (uint32_t i = 0; i < g->edge_counts[from]; i++) seen = reach_without(g, removed, g->edges[from][i], seen);
    return seen;
}

TEST(the_tree_holds_exactly_the_dominators_of_random_graphs) {
    Random random = random_seeded(7);
    for (int i = 0; i < GRAPHS; i++) {
        SmallGraph g;
        make_random(&g, &random);
        Dominators tree = {.most_nodes = MOST_VERTICES, .most_edges = MOST_VERTICES * MOST_EDGES};
        assert_true(dominators_compute(&tree, &g.graph));
        assert_int_equal(tree.count, __builtin_popcountll(reach_without(&g, NO_NODE, 0, 0)));
        for (NodeId candidate = 0; candidate < tree.count; candidate++) {
            uint64_t reached = reach_without(&g, g.vertex_of[candidate], 0, 0);
            for (NodeId node = 0; node < tree.count; node++) {
                NodeId above = node;
                while (above && above != candidate) above = tree.dominator[above];
                assert_int_equal(above == candidate, !(reached >> g.vertex_of[node] & 1));
            }
        }
        dominators_free(&tree);
    }
}

/* A doubly linked list whose last link refers to many leaves, all of which the root refers to as well. */
static NodeId next_list_edge(UNUSED Graph *graph, NodeId node, uint32_t *cursor) {
    uint32_t edge = (*cursor)++;
    if (node > LONG_LIST) return NO_NODE;
    if (node == LONG_LIST) return edge < LONG_LIST ? LONG_LIST + 1 + edge : NO_NODE;
    if (!node) return !edge ? 1 : edge <= LONG_LIST ? LONG_LIST + edge : NO_NODE;
    return edge == 0 ? node + 1 : edge == 1 ? node - 1 : NO_NODE;
}

TEST(a_deep_graph_needs_neither_a_deep_stack_nor_quadratic_time) {
    Dominators tree = {.most_nodes = 2 * LONG_LIST + 1, .most_edges = LONG_LIST};
    assert_true(dominators_compute(&tree, &(Graph){next_list_edge}));
    assert_int_equal(tree.count, 2 * LONG_LIST + 1);
    for (NodeId node = 1; node < tree.count; node++)
        assert_int_equal(tree.dominator[node], node > LONG_LIST ? 0 : node - 1);
    dominators_free(&tree);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_tree_holds_exactly_the_dominators_of_random_graphs),
        cmocka_unit_test(a_deep_graph_needs_neither_a_deep_stack_nor_quadratic_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
