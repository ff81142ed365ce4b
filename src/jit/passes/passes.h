/* Each pass takes an ordered, resolved graph and leaves one. */
#pragma once

#include "jit/ir.h"

void simplify_flow(Graph *g);
void number_values(Graph *g);
void remove_allocations(Graph *g);
void delay_allocations(Graph *g);
void recount_trips(Graph *g);
void separate_loops(Graph *g);
void duplicate_tails(Graph *g);
void flatten_loops(Graph *g);
void hoist_invariants(Graph *g);
void unswitch(Graph *g);
void peel_loops(Graph *g);
void reduce_strength(Graph *g);
void expand_boxes(Graph *g);
void normalize_counters(Graph *g);
void hoist_range_checks(Graph *g);
void merge_range_checks(Graph *g);
void select_values(Graph *g);
void skip_empty_loops(Graph *g);
void vectorize(Graph *g);
void carry_loads(Graph *g);
void unroll(Graph *g);
void shorten_chains(Graph *g);
void remove_dead_stores(Graph *g);
void drop_polls(Graph *g);
void rotate_loops(Graph *g);
void share_indices(Graph *g);
void sink_values(Graph *g);
void coarsen_locks(Graph *g);
void weaken_fences(Graph *g); /* No pass that moves or removes a fence or an atomic update may follow. */
void remove_dead_code(Graph *g);
void lower(Graph *g); /* The last: stamps no longer hold after it. */
void lower_quickly(Graph *g);

/* Parts of lower. */
void add_barriers(Graph *g);
void decode_before_loops(Graph *g);
void decode_references(Graph *g);

/* simplify_flow.c: the one value that a phi can have, or NULL. */
Node *phi_single_value(Node *phi);
/* add_barriers.c: the allocation that is the last safepoint on every path into the block, or NULL. The array is by
 * block number, and has NULL for a block that has not been walked yet. */
const Node *youngest_on_entry(const Block *block, const Node *const *youngest_at_end);
