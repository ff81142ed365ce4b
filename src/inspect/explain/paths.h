/* Nodes and paths of the heap graph, in the words of source code. */
#pragma once

#include "inspect/explain/heap_graph.h"

const char *type_text(Arena *arena, const Class *type); /* java.util.HashMap$Node[] */
const char *node_text(Arena *arena, const HeapGraph *graph, NodeId node);
/* The last step of the shortest path to the node: HashMap.table. */
const char *step_text(Arena *arena, const HeapGraph *graph, NodeId node);
/* All of that path: static Cache.entries -> HashMap.table. For many paths give a `memo`, a zeroed word for each node,
 * so that a long list is walked only once. Else it may be NULL. */
const char *path_text(Arena *arena, const HeapGraph *graph, NodeId node, NodeId *memo);
