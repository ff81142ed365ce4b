/* Finds out whether the turns of a loop can be done side by side. One walk of the body classifies each value by how it
 * changes from turn to turn. Then each variable that is not linear must turn out to be a reduction. */
#include "jit/vector/loop_plan.h"

#include "jit/passes/loops.h"

#include <stdlib.h>

#define MOST_BLOCKS 48
#define MOST_NODES 400
#define MOST_ACCESSES 48
#define LONGEST_STRIDE (1 << 20)
#define LEAST_LANES 4
#define MOST_MEMBERS 16

Variation variation_of(const LoopPlan *plan, Node *value) {
    return loop_is_invariant(plan->loop, node_origin(value)) ? UNIFORM : plan_of(plan, value)->variation;
}

static Variation variation_of_inputs(const LoopPlan *plan, const Node *node) {
    Variation most = UNIFORM;
    for (uint32_t i = 0; i < node->input_count; i++) most = MAX(most, variation_of(plan, node->inputs[i]));
    return most;
}

static void add_limit(LoopPlan *plan, Limit limit) { VECTOR_PUSH_IN(plan->g->arena, &plan->limits, limit); }

/* Whether a limit already keeps it from passing some value in the direction in which it moves. */
static bool is_bounded(const LoopPlan *plan, Node *value) {
    FOR_EACH (limit, plan->limits) {
        bool is_first = (stride_of(plan, value) > 0) != limit.test.negated;
        if (limit.kind == LIMIT_TEST && limit.test.kind == TEST_LT &&
            node_same_value(is_first ? limit.test.a : limit.test.b, value))
            return true;
    }
    return false;
}

/* The inputs are uniform or linear. Returns false if the node is neither. */
static bool find_stride(LoopPlan *plan, const Node *node, int64_t *stride) {
    Node *a = node->inputs[0], *b = node->input_count > 1 ? node_origin(node->inputs[1]) : NULL;
    int64_t first = stride_of(plan, a), factor = b && is_constant(b) ? b->bits : -1;
    switch (node->op) {
    case IR_ADD: *stride = first + stride_of(plan, b); return true;
    case IR_SUB: *stride = first - stride_of(plan, b); return true;
    case IR_NEG: *stride = -first; return true;
    case IR_MUL: *stride = first * (int32_t)factor; return factor >= 0 && factor <= LONGEST_STRIDE;
    case IR_SHL: *stride = first * ((int64_t)1 << (factor & 31)); return factor >= 0 && factor < 31;
    case IR_AND: /* A test of alignment. */
        *stride = 0;
        return factor >= 0 && !(factor & (factor + 1)) && !(first & factor);
    case IR_CONVERT:
        *stride = first;
        if (node->type == TYPE_LONG && !is_bounded(plan, a)) add_limit(plan, (Limit){LIMIT_NO_WRAP, {.a = a}});
        return !type_is_float(node->type);
    default: return false;
    }
}

static bool can_run_anywhere(const Node *node) {
    if (node->op == IR_DIV || node->op == IR_REM) return type_is_float(node->type) || is_constant(node->inputs[1]);
    return node->op != IR_LENGTH && (node->op != IR_SELECT || node->test <= TEST_BELOW);
}

static bool plan_operation(LoopPlan *plan, Node *node, NodePlan *own) {
    int64_t stride = 0;
    own->variation = variation_of_inputs(plan, node);
    if (own->variation == LINEAR && (!find_stride(plan, node, &stride) || llabs(stride) > LONGEST_STRIDE))
        own->variation = VARYING;
    else if (own->variation == LINEAR && !stride)
        own->variation = UNIFORM;
    own->stride = (int32_t)stride;
    return node->op != IR_VECTOR && node->op != IR_VECTOR_UNBOX && (!own->is_speculative || can_run_anywhere(node));
}

bool accesses_may_conflict(const Node *a, const Node *b) {
    if (a->op != IR_STORE) return b->op == IR_STORE && accesses_may_conflict(b, a);
    if (b->access.alias == ALIAS_IMMUTABLE) return false;
    return b->access.alias >= ALIAS_COUNT || node_writes(a) >> b->access.alias & 1;
}

static Node *split_index(Node *index, int64_t *added) {
    index = node_origin(index);
    bool has_constant =
        index->op == IR_ADD && is_constant(index->inputs[1]) && llabs(index->inputs[1]->bits / 2) < LONGEST_STRIDE;
    *added = has_constant ? index->inputs[1]->bits : 0;
    return has_constant ? node_origin(index->inputs[0]) : index;
}

/* The index of a store that is not made may be anything, so it says nothing of its neighbours. */
static bool is_surely_in_range(const LoopPlan *plan, Node *access) {
    return access->op == IR_LOAD || !plan_of(plan, access)->is_speculative;
}

static void join_stream(LoopPlan *plan, Node *node, NodePlan *own) {
    int64_t added, first_added;
    Node *root = split_index(node->inputs[1], &added);
    FOR_EACH (earlier, plan->accesses) {
        Stream *stream = plan_of(plan, earlier)->stream;
        Node *first = stream->first;
        split_index(first->inputs[1], &first_added);
        if (!node_same_value(stream->root, root) || !node_same_value(first->inputs[0], node->inputs[0]) ||
            first->access.shift != node->access.shift || first->access.letter != node->access.letter ||
            (added != first_added && !is_surely_in_range(plan, first)))
            continue;
        own->stream = stream;
        own->displacement =
            (int32_t)(added - first_added) * (1 << node->access.shift) + node->access.offset - first->access.offset;
        return;
    }
    own->stream = ARENA_NEW(plan->g->arena, Stream);
    *own->stream = (Stream){.first = node, .root = root};
}

/* For a load that is also made for turns in which the program would not make it. */
static bool keep_in_array(LoopPlan *plan, const Node *load) {
    Access access = load->access, element = element_access(access.letter);
    add_limit(plan, (Limit){LIMIT_IN_ARRAY, {.a = load->inputs[1], .b = load->inputs[0]}});
    return load->inputs[1]->type == TYPE_INT && access.alias == element.alias && access.offset == element.offset &&
           access.shift == element.shift;
}

static bool is_same_field(Node *a, Node *b) {
    return a->access.field && a->access.field == b->access.field && node_same_value(a->inputs[0], b->inputs[0]);
}

/* Makes a variable of the field if the loop stores into it. It is in memory again at the end of each strip. */
static bool find_field_variable(LoopPlan *plan, Node *load, NodePlan *own) {
    FOR_EACH (block, plan->loop->blocks)
        FOR_EACH (store, block->nodes) {
            if (store->op != IR_STORE || !is_same_field(load, store) || load->type == TYPE_REF) continue;
            Node *next = node_origin(store->inputs[2]);
            bool has_step = next->op == IR_ADD && !type_is_float(next->type) &&
                            node_same_value(next->inputs[0], load) && is_constant(next->inputs[1]) &&
                            llabs(next->inputs[1]->bits / 2) < LONGEST_STRIDE / 2;
            own->stride = has_step ? (int32_t)next->inputs[1]->bits : 0;
            own->variation = own->stride ? LINEAR : ACCUMULATED;
            VECTOR_PUSH_IN(plan->g->arena, &plan->variables, ((Variable){load, store->inputs[2], store}));
            return true;
        }
    return false;
}

static bool stores_variable(const LoopPlan *plan, const Node *store) {
    FOR_EACH (variable, plan->variables)
        if (variable.store == store) return true;
    return false;
}

static bool may_reach_field(const Node *access, const Node *store) {
    return accesses_may_conflict(access, store) &&
           (!access->access.field || access->access.offset == store->access.offset);
}

static bool are_field_variables_private(const LoopPlan *plan) {
    FOR_EACH (variable, plan->variables) {
        if (!variable.store) continue;
        FOR_EACH (access, plan->accesses)
            if (may_reach_field(access, variable.store)) return false;
        FOR_EACH (other, plan->variables)
            if (other.store && other.start != variable.start && may_reach_field(other.start, variable.store))
                return false;
    }
    return true;
}

static bool plan_access(LoopPlan *plan, Node *node, NodePlan *own) {
    Access access = node->access;
    Node *base = node->inputs[0], *index = node->inputs[1];
    bool is_store = node->op == IR_STORE;
    if (variation_of(plan, base) != UNIFORM || variation_of(plan, index) > LINEAR || node->is_weak ||
        access.order != ORDER_PLAIN || plan->accesses.count == MOST_ACCESSES)
        return false;
    if (variation_of(plan, index) == UNIFORM) {
        if (own->is_speculative || node->state || access.alias == ALIAS_UNKNOWN) return false;
        if (is_store) return stores_variable(plan, node);
        if (access.alias == ALIAS_IMMUTABLE || find_field_variable(plan, node, own)) return true;
    } else {
        int64_t bytes = (int64_t)stride_of(plan, index) * (1 << access.shift);
        int direction = bytes > 0 ? 1 : -1;
        int64_t elements = llabs(bytes) >> type_shift(access.letter);
        if (access.letter == 'L' || !elements || elements > MOST_MEMBERS ||
            bytes * direction & (bytes * direction - 1) || plan->direction == -direction ||
            (elements > 1 && (direction < 0 || own->is_speculative)))
            return false;
        own->stride = (int32_t)elements;
        if (is_store && variation_of(plan, node->inputs[2]) == ACCUMULATED) return false;
        if (node->state && plan->has_stores) return false; /* A fault has the whole step done again. */
        if (own->is_speculative && !is_store && !(base->stamp.non_null && keep_in_array(plan, node))) return false;
        plan->direction = direction;
        plan->has_stores |= is_store;
        own->variation = VARYING;
    }
    join_stream(plan, node, own);
    VECTOR_PUSH_IN(plan->g->arena, &plan->accesses, node);
    return true;
}

bool is_loop_exit(const LoopPlan *plan, const Node *node, Test *stays) {
    if (node->op != IR_GUARD && node->op != IR_IF) return false;
    *stays = node_test(node);
    if (node->op == IR_GUARD || !loop_contains(plan->loop, node->block->successors.items[1])) return true;
    *stays = test_not(*stays);
    return !loop_contains(plan->loop, node->block->successors.items[0]);
}

bool is_limit(const LoopPlan *plan, Test stays) {
    Variation a = variation_of(plan, stays.a), b = variation_of(plan, stays.b);
    if (MIN(a, b) != UNIFORM || MAX(a, b) > LINEAR) return false;
    return a == b || stays.kind != TEST_EQ || stays.negated;
}

static bool plan_exit(LoopPlan *plan, Test stays, bool is_speculative) {
    if (stays.kind == TEST_COUNTDOWN || (stays.kind > TEST_BELOW && is_speculative)) return false;
    if (is_limit(plan, stays)) {
        add_limit(plan, (Limit){LIMIT_TEST, stays});
        return true;
    }
    /* The loads so far read ahead of the turn that leaves. If one outside the heap faults for that, the frame traps. */
    FOR_EACH (load, plan->accesses) {
        bool reads_ahead = variation_of(plan, load) == VARYING && !plan_of(plan, load)->is_speculative;
        if (reads_ahead && !plan->exits_early && !load->state && !keep_in_array(plan, load)) return false;
    }
    plan->exits_early = true;
    return !plan->has_stores;
}

static bool plan_node(LoopPlan *plan, Node *node, bool always_runs) {
    NodePlan *own = &plan->by_id[node->id];
    Test stays;
    own->is_speculative = !always_runs || plan->exits_early;
    if (is_loop_exit(plan, node, &stays)) return plan_exit(plan, stays, own->is_speculative);
    switch (node->op) {
    case IR_POLL:
    case IR_GOTO:
    case IR_KEEP_ALIVE: /* There is no collection within a strip, and the original loop comes after it. */
    case IR_IF: return true;
    case IR_REFINE: return node->type != TYPE_REF || !own->is_speculative;
    case IR_LOAD:
    case IR_STORE: return plan_access(plan, node, own);
    default: return op_has(node->op, PURE) && plan_operation(plan, node, own);
    }
}

static bool plan_block(LoopPlan *plan, const Block *block) {
    FOR_EACH (phi, block->phis) {
        NodePlan *own = plan_of(plan, phi);
        if (phi->type == TYPE_REF || type_is_vector(phi->type)) return false;
        own->stride = block == plan->loop->header && !type_is_float(phi->type) ? phi_step(phi) : 0;
        if (block == plan->loop->header)
            own->variation = own->stride && llabs(own->stride) <= LONGEST_STRIDE ? LINEAR : ACCUMULATED;
        else
            own->variation = MAX(VARYING, variation_of_inputs(plan, phi));
    }
    bool always_runs = loop_always_runs(plan->loop, block);
    FOR_EACH (node, block->nodes)
        if (!plan_node(plan, node, always_runs)) return false;
    return plan_node(plan, block->end, always_runs);
}

/* A step makes one access for all its turns before it makes the next. That is wrong if the later access reaches, in
 * one turn, what the earlier one reaches in a later turn of the same step. In a loop that is rolled
 * up, the elements of one turn may be in any order, so the opposite case is wrong too. */
static void limit_lanes(LoopPlan *plan) {
    plan->most_lanes = MOST_LANES;
    FOR_EACH (later, plan->accesses)
        for (uint32_t i = 0; i < later_index; i++) {
            Node *earlier = plan->accesses.items[i];
            const NodePlan *a = plan_of(plan, earlier), *b = plan_of(plan, later);
            int32_t distance = (b->displacement - a->displacement) * plan->direction;
            if (plan->members > 1) distance = abs(distance);
            if (a->stream != b->stream || distance <= 0 || !accesses_may_conflict(earlier, later)) continue;
            while (plan->most_lanes << type_shift(later->access.letter) > distance) plan->most_lanes /= 2;
        }
}

/* After a fault the interpreter goes on from the start of the strip, or else from that of the step, where the
 * reductions have no scalar values and the fields are out of date. */
static bool can_recover_from_faults(const LoopPlan *plan) {
    bool has_only_counters = !plan->reductions.count && plan->variables.count == plan->loop->header->phis.count;
    FOR_EACH (access, plan->accesses)
        if (access->state && plan->has_stores && !has_only_counters) return false;
    return true;
}

bool plan_loop(LoopPlan *plan) {
    const Loop *loop = plan->loop;
    if (loop->blocks.count > MOST_BLOCKS || loop_size(loop) > MOST_NODES) return false;
    FOR_EACH (phi, loop->header->phis)
        VECTOR_PUSH_IN(plan->g->arena, &plan->variables, ((Variable){phi, phi->inputs[1], NULL}));
    FOR_EACH (block, plan->g->flow) {
        if (block->loop != loop) continue;
        VECTOR_PUSH_IN(plan->g->arena, &plan->blocks, block);
        if (!plan_block(plan, block)) return false;
    }
    if (!are_field_variables_private(plan) || !plan_reductions(plan) || !plan_strides(plan)) return false;
    if (!plan->direction) plan->direction = 1;
    limit_lanes(plan);
    bool has_work = plan->exits_early ? !plan->reductions.count : plan->has_stores || plan->reductions.count;
    return has_work && plan->most_lanes >= MAX(LEAST_LANES, plan->members) && can_recover_from_faults(plan);
}
