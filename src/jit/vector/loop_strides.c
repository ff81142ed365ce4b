/* Accesses that move by several elements in each turn. Two kinds of loop with those are vectorized.
 *
 * One that stores so must have been unrolled by hand: it does the same for each of the elements. It is rolled up again,
 * by keeping only what it does for the first, and doing that for each element instead of each turn.
 *
 * Otherwise the loads of one turn must span a window of at most 8 bytes. Each window is loaded as one wide lane, out of
 * which the elements are shifted. */
#include "jit/vector/loop_plan.h"

static int element_bytes(const Node *access) { return 1 << type_shift(access->access.letter); }

static uint32_t place_in_body(const LoopPlan *plan, const Node *access) {
    uint32_t index = 0;
    while (plan->accesses.items[index] != access) index++;
    return index;
}

/* The access of the same kind and stream that is so many elements further; NULL if there is none. */
static Node *neighbour(const LoopPlan *plan, Node *access, int elements) {
    const NodePlan *own = plan_of(plan, access);
    FOR_EACH (other, plan->accesses)
        if (other->op == access->op && plan_of(plan, other)->stream == own->stream &&
            plan_of(plan, other)->displacement == own->displacement + elements * element_bytes(access))
            return other;
    return NULL;
}

/* If two arrays are the same, the order of the accesses to an element matters. */
static bool keeps_order(const LoopPlan *plan, Node *first, Node *twin, int member) {
    FOR_EACH (store, plan->accesses) {
        if (store->op != IR_STORE || plan_of(plan, store)->is_left_out) continue;
        bool is_earlier = place_in_body(plan, first) < place_in_body(plan, store);
        if (is_earlier != (place_in_body(plan, twin) < place_in_body(plan, neighbour(plan, store, member))))
            return false;
    }
    return true;
}

/* Whether `twin` is for the element with that number what `first` is for the first. */
static bool is_twin(LoopPlan *plan, Node *first, Node *twin, int member) {
    first = node_origin(first);
    twin = node_origin(twin);
    if (variation_of(plan, first) != VARYING)
        return variation_of(plan, first) == UNIFORM && node_same_value(first, twin);
    NodePlan *own = plan_of(plan, first);
    if (own->twin == twin && own->twin_member == member) return true;
    if (first->op != twin->op || first->type != twin->type || first->op == IR_PHI ||
        variation_of(plan, twin) != VARYING)
        return false;
    if (node_is_access(first)) {
        const NodePlan *other = plan_of(plan, twin);
        if (other->stream != own->stream || other->displacement != own->displacement + member * element_bytes(first) ||
            !keeps_order(plan, first, twin, member))
            return false;
        own->is_left_out = false;
    } else if (first->bits != twin->bits || first->test != twin->test || first->negated != twin->negated) {
        return false;
    }
    for (uint32_t i = node_is_access(first) ? 2 : 0; i < first->input_count; i++)
        if (!is_twin(plan, first->inputs[i], twin->inputs[i], member)) return false;
    own->twin = twin;
    own->twin_member = member;
    return true;
}

static bool roll_up(LoopPlan *plan, int members) {
    int stores = 0, groups = 0;
    FOR_EACH (access, plan->accesses) {
        NodePlan *own = plan_of(plan, access);
        if (own->variation == UNIFORM) continue;
        if (own->stride != members) return false;
        own->stride = 1;
        own->is_left_out = access->op == IR_LOAD || neighbour(plan, access, -1);
        stores += access->op == IR_STORE;
        groups += !own->is_left_out;
        for (int member = 0; member < members && !own->is_left_out; member++)
            if (neighbour(plan, access, member) == NULL || neighbour(plan, access, 0) != access) return false;
    }
    if (stores != groups * members || plan->exits_early || plan->reductions.count) return false;
    FOR_EACH (store, plan->accesses)
        for (int member = 1; member < members && store->op == IR_STORE && !plan_of(plan, store)->is_left_out; member++)
            if (!is_twin(plan, store, neighbour(plan, store, member), member)) return false;
    Nodes kept = {0};
    FOR_EACH (access, plan->accesses)
        if (!plan_of(plan, access)->is_left_out) VECTOR_PUSH_IN(plan->g->arena, &kept, access);
    plan->accesses = kept;
    plan->members = members;
    return true;
}

/* A window starts and ends with elements that the loop loads, so all of it is within the array. */
static bool find_window(LoopPlan *plan, Node *load) {
    NodePlan *own = plan_of(plan, load);
    for (int place = 0; place < own->stride && access_bytes(plan, load) <= 8; place++) {
        own->place_in_window = (uint8_t)(place * element_bytes(load));
        if (neighbour(plan, load, -place) && neighbour(plan, load, own->stride - 1 - place)) return true;
    }
    return false;
}

bool plan_strides(LoopPlan *plan) {
    plan->members = 1;
    FOR_EACH (store, plan->accesses)
        if (store->op == IR_STORE && plan_of(plan, store)->stride > 1)
            return roll_up(plan, plan_of(plan, store)->stride);
    FOR_EACH (load, plan->accesses)
        if (plan_of(plan, load)->stride > 1 && !find_window(plan, load)) return false;
    FOR_EACH (load, plan->accesses) plan_of(plan, load)->displacement -= plan_of(plan, load)->place_in_window;
    return true;
}
