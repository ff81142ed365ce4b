/* The strongly reachable heap as a graph, with its dominators and a shortest path to each node. At a safepoint.
 *
 * - Nothing is collected or moved. While the graph is open, each of its objects has HEADER_FORWARDED set and its node
 *   in place of its hash, so a node is found without a table. Closing puts both back.
 * - A lifetime that can end is a node too, with the edges that the collector's marking follows.
 * - If memory runs short, an object without a node counts for the first node from which it was reached. A class,
 *   loader or thread behind such objects still gets a node, by a shortcut from that one. */
#pragma once

#include "base/vector.h"
#include "inspect/explain/dominators.h"
#include "model/thread.h"

/* A Ref or, below every Ref, the number of a lifetime from 1. */
typedef uint32_t Vertex;

typedef enum { ROOT_CLASS, ROOT_THREAD, ROOT_VM } RootKind;

typedef struct {
    Vertex vertex;
    RootKind kind;
    const Thread *thread;
} GraphRoot;

typedef struct {
    const Lifetime *lifetime;
    NodeId node;
    uint32_t first_edge, edge_count;
} GraphLifetime;

typedef struct {
    NodeId node;
    uint32_t value;
} NodeValue;

typedef struct {
    Graph graph;
    Dominators tree;
    Vertex *vertices;
    NodeId *via;        /* The node before it on a shortest path from the root. */
    uint32_t *retained; /* In units of OBJECT_ALIGNMENT, direct buffers and arenas included. */
    uint32_t *scratch;  /* A word for each node, for the graph's reader. */
    size_t reachable_bytes, object_count, folded_count;

    size_t budget;
    VECTOR(GraphRoot) roots;
    bool lacks_roots; /* The memory for them was refused. */
    VECTOR(GraphLifetime) lifetimes;
    VECTOR(Ref) lifetime_edges;
    Table lifetime_numbers, root_of_node;
    VECTOR(NodeValue) hashes, folded_units;
    uint64_t *folded; /* A bitmap of the objects that have no node. */
    VECTOR(Ref) fold_stack;
    VECTOR(NodeValue) waiting, shortcuts; /* From a node to a Vertex; and to a node, once that is made. */
    Table folded_referrers;               /* By the Vertex at the end of a shortcut. */
    const Class *direct_buffer, *arena_block;
    const GraphLifetime *avoided; /* Paths end at its parts. */
} HeapGraph;

/* Takes about `budget` bytes at most. False if even its address space cannot be had. */
bool heap_graph_open(HeapGraph *graph, size_t budget);
void heap_graph_close(HeapGraph *graph);

/* The parts of a lifetime are its own node, its loader, its Class objects and their instances. */
bool heap_graph_is_part_of(const HeapGraph *graph, NodeId node, const GraphLifetime *entry);
/* Replaces the paths with those that pass through no part of the lifetime, and no shortcut. The nodes that still have
 * one are listed in `scratch`, nearest first; returns their number. */
uint32_t heap_graph_find_paths_around(HeapGraph *graph, const GraphLifetime *entry);

/* Each is NULL if the node is something else. */
Object *heap_graph_object(const HeapGraph *graph, NodeId node);
const Lifetime *heap_graph_lifetime(const HeapGraph *graph, NodeId node);
const GraphRoot *heap_graph_root(const HeapGraph *graph, NodeId node);

/* If the node's path ends in a shortcut, the object that really refers to it. Else NULL. */
const Object *heap_graph_folded_referrer(const HeapGraph *graph, NodeId node);

NodeId heap_graph_node_of(const Object *object);                              /* NO_NODE if it has none. */
size_t heap_graph_direct_bytes(const HeapGraph *graph, const Object *object); /* The native memory that it owns. */

static inline size_t heap_graph_retained(const HeapGraph *graph, NodeId node) {
    return graph->retained[node] * OBJECT_ALIGNMENT;
}

/* The JDK's loaders, and that of a program run from its source file, whose statics should count even at exit. */
bool lifetime_is_lasting(const Lifetime *lifetime);
