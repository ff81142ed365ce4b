/* Partial escape analysis: which allocations need not happen, or need happen only on rarer paths.
 *
 * A candidate is an allocation, or a phi that only ever yields candidates of one kind. It is *virtual* from its
 * definition until some node lets it escape, and real from then on. Where paths meet, it is real if it is on any. */
#pragma once

#include "jit/ir.h"

#define MOST_CANDIDATES 64
typedef uint64_t CandidateSet; /* A bit for each Candidate.number. */

#define FOR_EACH_MEMBER(number, set)                                                                  \
    for (CandidateSet number##_rest = (set), number = 0; number##_rest && ({                          \
                                                             number = __builtin_ctzll(number##_rest); \
                                                             true;                                    \
                                                         });                                          \
         number##_rest &= number##_rest - 1)

typedef struct {
    Node *node;
    const Node *model; /* An allocation that it may stand for. */
    RemovedObject *object;
    uint32_t number;
    bool is_dropped; /* Before it got a number. */
    bool needs_barriers;
} Candidate;

typedef enum {
    AIM_REMOVE, /* To allocate less often. */
    AIM_DELAY, /* To allocate as often, but once the fields' values are known, so that storing them needs no barrier. */
} EscapeAim;

typedef struct {
    Graph *g;
    EscapeAim aim;
    uint32_t id_count;
    Candidate **by_id;
    VECTOR(Candidate *) candidates;
    CandidateSet chosen;             /* Those that are to be removed. The other sets may have more members. */
    CandidateSet *escaping;          /* By node id: those that must be real before it. Of a CHECKPOINT: to use it. */
    CandidateSet *live_in, *real_in; /* By block number. Neither has the block's own phis. */
} Escapes;

Escapes find_escapes(Graph *g, EscapeAim aim);

/* NULL unless the value is a chosen candidate. */
static inline Candidate *candidate_of(const Escapes *e, Node *value) {
    if (value->type != TYPE_REF) return NULL;
    value = node_origin(value);
    Candidate *candidate = value->id < e->id_count ? e->by_id[value->id] : NULL;
    return candidate && e->chosen >> candidate->number & 1 ? candidate : NULL;
}
static inline CandidateSet candidate_bit(const Candidate *candidate) {
    return candidate ? (CandidateSet)1 << candidate->number : 0;
}
CandidateSet escaping_on_exit(const Escapes *e, const Block *block); /* Those that must be real after its end. */

/* The place that a load or a store reaches; its letter is 0 unless that is a field or a whole element. */
Access place_reached(const RemovedObject *object, const Node *node);
uint32_t field_input(const RemovedObject *object, Access place); /* Its index among a REMOVED node's inputs, or 0. */
