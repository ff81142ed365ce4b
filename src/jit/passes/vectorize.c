/* Loop vectorization. It puts a nest of loops in front of an innermost loop, and that one does whatever turns are left:
 *
 *     while (true) {                          // The strip loop, which has the safepoint poll.
 *         turns = how many of the next turns pass all tests that are linear, at most LONGEST_STRIP;
 *         if (turns are too few || accesses overlap) break;
 *         a step that does only enough turns to align an access;
 *         a loop of several steps; a loop of one step;
 *         a step that does only the remaining turns;
 *     }
 *
 * A step does as many turns as a vector has lanes (vector/loop_step.c). Steps that do fewer need masked accesses.
 * Without those, a loop of narrower steps takes the place of the last. No object moves within a strip, so accesses use
 * plain addresses. Nothing is speculated: the loop's own exits and range checks are among the tests. */
#include "jit/fold.h"
#include "jit/passes/cloner.h"
#include "jit/passes/loops.h"
#include "jit/passes/passes.h"
#include "jit/vector/loop_plan.h"

#include <stdlib.h>
#include <string.h>

#define LONGEST_STRIP (1 << 15)
#define LEAST_TRIPS 10
#define LEAST_TRIPS_OF_SEARCH 20
#define LEAST_TURNS 4
#define MOST_COPIES 4 /* Of a step in one loop. */
#define MOST_UNROLLED_NODES 48
#define STEPS_WORTH_ALIGNING 8
#define MOST_OVERLAP_TESTS 24
#define UNLIKELY_TO_FAIL 0.97f

/* Two accesses, or all such pairs from two streams, where the second reaches between `least` and `most` bytes further
 * than the distance between the streams. */
typedef struct {
    Node *earlier, *later;
    int32_t least, most;
} Overlap;

typedef struct {
    LoopPlan plan;
    Graph *g;
    VectorBuilder v;
    VECTOR(Overlap) overlaps;
    int lanes, copies, least_lanes;
    bool has_partial_steps;
    bool often_overlaps; /* So the original loop may be left with most of the work. */
    float trips, entries;
    Block *strip;      /* Its phis are in the order of the original header's. */
    Block *idle;       /* For when no strip can be done. */
    Block *early_exit; /* NULL if there is none. */
    Node *turns;       /* A long. */
    Node **values;     /* The position, and then each copy's accumulators. */
} Nest;

static Node *long_constant(Nest *n, int64_t value) { return constant(n->g, TYPE_LONG, value); }

static Node *add_to(Nest *n, Block *block, Op op, Node *a, Node *b) {
    return block_add_folded(n->g, block, NODE(n->g, op, a->type, a, b));
}

static Node *in_setup(Nest *n, Op op, Node *a, Node *b) { return add_to(n, n->plan.setup, op, a, b); }
static Node *in_block(Nest *n, Op op, Node *a, Node *b) { return add_to(n, n->v.block, op, a, b); }

static Node *setup_plus(Nest *n, Node *value, int64_t addend) {
    return block_add_constant(n->g, n->plan.setup, value, addend);
}

static void require(Nest *n, Test test, float probability) {
    Block *from = n->plan.setup;
    if (fold_test(n->g, &test) == OUTCOME_TRUE) return;
    block_branch(n->g, from, test, probability);
    block_goto(n->g, from->successors.items[1], n->idle);
    n->idle->frequency += from->successors.items[1]->frequency;
    n->plan.setup = from->successors.items[0];
}

static Node *unsigned_least(Nest *n, Node *a, Node *b) {
    return block_add_folded(n->g, n->plan.setup,
                            node_with_test(n->g, IR_SELECT, a->type, (Test){TEST_BELOW, false, a, b}, a, b));
}

/* How far a value that passes the test can move and still pass it, unsigned. */
static Node *room_for(Nest *n, Test test, bool is_first, bool rises) {
    Node *value = is_first ? test.a : test.b, *bound = is_first ? test.b : test.a;
    bool approaches = test.kind == TEST_EQ || rises == (is_first != test.negated);
    Range range = test.kind == TEST_BELOW ? (Range){0, -1} : range_of_type(value->type);
    if (!approaches) bound = constant(n->g, value->type, rises ? range.max : range.min);
    Node *distance = rises ? in_setup(n, IR_SUB, bound, value) : in_setup(n, IR_SUB, value, bound);
    return approaches && (test.kind == TEST_EQ || !test.negated) ? setup_plus(n, distance, -1) : distance;
}

static Test test_at_start(Nest *n, Limit limit) {
    Node *a = value_at_start(&n->plan, limit.test.a);
    if (limit.kind == LIMIT_NO_WRAP) {
        Node *least = constant_int(n->g, INT32_MIN);
        return (Test){TEST_LT, true, a, least};
    }
    Node *b = value_at_start(&n->plan, limit.test.b);
    if (limit.kind == LIMIT_TEST) return (Test){limit.test.kind, limit.test.negated, a, b};
    return (Test){TEST_BELOW, false, a, block_add_folded(n->g, n->plan.setup, NODE(n->g, IR_LENGTH, TYPE_INT, b))};
}

/* A stride is rounded up to a power of two, which can only make the strip shorter. */
static void count_turns(Nest *n) {
    Node *more = long_constant(n, LONGEST_STRIP - 1); /* After the first. */
    float probability = 0.5f;                         /* The strip loop mostly ends at its second visit. */
    FOR_EACH (limit, n->plan.limits) {
        Test test = test_at_start(n, limit);
        bool is_first = stride_of(&n->plan, limit.test.a);
        int32_t stride = stride_of(&n->plan, is_first ? limit.test.a : limit.test.b);
        require(n, test, stride ? probability : UNLIKELY_TO_FAIL);
        if (!stride) continue;
        probability = UNLIKELY_TO_FAIL;
        int shift = abs(stride) == 1 ? 0 : 32 - __builtin_clz((unsigned)abs(stride) - 1);
        Node *room = in_setup(n, IR_USHR, room_for(n, test, is_first, stride > 0), constant_int(n->g, shift));
        more = unsigned_least(n, room, block_convert(n->g, n->plan.setup, room->type, more));
    }
    if (more->type == TYPE_INT && !is_constant(more)) {
        more = NODE(n->g, IR_REFINE, TYPE_INT, more);
        more->stamp = stamp_range(0, LONGEST_STRIP - 1);
        block_append(n->g, n->plan.setup, more);
    }
    n->turns = setup_plus(n, block_convert(n->g, n->plan.setup, TYPE_LONG, more), 1);
    n->turns = in_setup(n, IR_MUL, n->turns, long_constant(n, n->plan.members));
    require(n, (Test){TEST_LT, true, n->turns, long_constant(n, n->least_lanes)}, UNLIKELY_TO_FAIL);
}

static void find_address(Nest *n, Stream *stream) {
    if (stream->address) return;
    Access access = stream->first->access;
    Node *base = value_at_start(&n->plan, stream->first->inputs[0]);
    Node *index = block_convert(n->g, n->plan.setup, TYPE_LONG, value_at_start(&n->plan, stream->first->inputs[1]));
    if (access.base_kind == BASE_OBJECT)
        base = is_constant(base) ? long_constant(n, 0)
                                 : block_add_folded(n->g, n->plan.setup, NODE(n->g, IR_DECODE, TYPE_LONG, base));
    base = block_convert(n->g, n->plan.setup, TYPE_LONG, base);
    index = in_setup(n, IR_SHL, index, constant_int(n->g, access.shift));
    stream->address = setup_plus(n, in_setup(n, IR_ADD, base, index), access.offset);
}

static int bytes_of(Nest *n, Node *access) { return access_bytes(&n->plan, access); }
static bool moves(Nest *n, Node *access) { return variation_of(&n->plan, access) == VARYING; }
static bool move_together(Nest *n, Node *a, Node *b) {
    return moves(n, a) && moves(n, b) && bytes_of(n, a) == bytes_of(n, b);
}

static void add_overlap(Nest *n, Node *earlier, Node *later) {
    const NodePlan *a = plan_of(&n->plan, earlier), *b = plan_of(&n->plan, later);
    if (a->stream == b->stream || !accesses_may_conflict(earlier, later)) return;
    int32_t distance = b->displacement - a->displacement;
    for (Overlap *o = n->overlaps.items; o < n->overlaps.items + n->overlaps.count; o++) {
        if (plan_of(&n->plan, o->earlier)->stream != a->stream || plan_of(&n->plan, o->later)->stream != b->stream)
            continue;
        *o = (Overlap){earlier, later, MIN(o->least, distance), MAX(o->most, distance)};
        return;
    }
    VECTOR_PUSH_IN(n->g->arena, &n->overlaps, ((Overlap){earlier, later, distance, distance}));
}

/* How far the access moves from the first turn of the strip to the last, in bytes. */
static Node *travel_of(Nest *n, Node *access) {
    if (!moves(n, access)) return long_constant(n, 0);
    return in_setup(n, IR_MUL, setup_plus(n, n->turns, -1), long_constant(n, bytes_of(n, access)));
}

/* Whether one element is loaded in each turn, and a store then walks through what may be the same array. */
static bool can_end_at_element(Nest *n, Overlap o) {
    return !moves(n, o.earlier) && o.least == o.most && o.earlier->access.alias < ARRAY_ALIASES &&
           o.earlier->inputs[1]->type == TYPE_INT && o.later->inputs[1]->type == TYPE_INT &&
           o.earlier->access.letter == o.later->access.letter && n->has_partial_steps && n->plan.members == 1;
}

/* The strip ends with the turn that stores into that element, and the next strip loads it again. */
static void end_at_element(Nest *n, Overlap o, Node *distance) {
    distance = setup_plus(n, distance, o.most);
    if (n->plan.direction > 0) distance = in_setup(n, IR_SUB, long_constant(n, 0), distance);
    Node *before = in_setup(n, IR_USHR, distance, constant_int(n->g, type_shift(o.later->access.letter)));
    n->turns = setup_plus(n, unsigned_least(n, before, setup_plus(n, n->turns, -1)), 1);
}

/* Accesses that move together must keep the rule of limit_lanes in vector/loop_plan.c. Others must never meet. */
static void require_no_overlap(Nest *n, Overlap o) {
    Node *first = plan_of(&n->plan, o.earlier)->stream->address, *second = plan_of(&n->plan, o.later)->stream->address;
    Node *distance = in_setup(n, IR_SUB, second, first), *beyond_least, *forbidden;
    bool rises = n->plan.direction > 0;
    if (can_end_at_element(n, o)) return end_at_element(n, o, distance);
    n->often_overlaps |=
        node_same_value(o.earlier->inputs[0], o.later->inputs[0]) && !move_together(n, o.earlier, o.later);
    if (move_together(n, o.earlier, o.later)) {
        int reach = n->lanes * bytes_of(n, o.later) - 1;
        beyond_least = setup_plus(n, distance, o.most + (rises ? -1 : reach));
        forbidden = long_constant(n, reach + o.most - o.least);
    } else {
        Node *earlier_travel = travel_of(n, o.earlier), *later_travel = travel_of(n, o.later);
        distance = in_setup(n, IR_ADD, distance, rises ? later_travel : earlier_travel);
        beyond_least = setup_plus(n, distance, o.most + bytes_of(n, o.later) - 1);
        forbidden = setup_plus(n, in_setup(n, IR_ADD, earlier_travel, later_travel),
                               bytes_of(n, o.earlier) + bytes_of(n, o.later) - 1 + o.most - o.least);
    }
    require(n, (Test){TEST_BELOW, true, beyond_least, forbidden}, UNLIKELY_TO_FAIL);
}

static uint32_t reduction_count(const Nest *n) { return n->plan.reductions.count; }
static Node **accumulators_of(const Nest *n, int copy) { return n->values + 1 + (uint32_t)copy * reduction_count(n); }

/* The value of a linear variable at that position. */
static Node *induction_at(Nest *n, Node *start, Node *position) {
    position = in_block(n, IR_SHR, position, constant_int(n->g, __builtin_ctz((unsigned)n->plan.members)));
    Node *turns = block_convert(n->g, n->v.block, start->type, position);
    Node *step = constant(n->g, start->type, (int64_t)stride_of(&n->plan, start) * n->plan.direction);
    return in_block(n, IR_ADD, value_at_start(&n->plan, start), in_block(n, IR_MUL, turns, step));
}

static bool is_original_phi(const Nest *n, const Node *value) {
    return value->op == IR_PHI && value->block == n->plan.loop->header;
}

static Node *at_strip_start(void *nest, Node *value) {
    Nest *n = nest;
    return is_original_phi(n, value) ? plan_of(&n->plan, value)->at_start : value;
}

static Node *at_step_start(void *nest, Node *value) {
    Nest *n = nest;
    return is_original_phi(n, value) ? induction_at(n, value, n->values[0]) : value;
}

static State *fault_state(Nest *n) {
    bool may_fault = false;
    FOR_EACH (access, n->plan.accesses) may_fault |= access->state != NULL;
    if (!may_fault) return NULL;
    return state_map(n->g, block_poll(n->plan.loop->header)->state, n->plan.has_stores ? at_step_start : at_strip_start,
                     n);
}

static void advance(Nest *n, Node *turns) {
    n->values[0] = in_block(n, n->plan.direction > 0 ? IR_ADD : IR_SUB, n->values[0], turns);
}

/* `count` is NULL for a whole step, and otherwise a long that is less than the lanes. */
static void add_step(Nest *n, int lanes, int copy, Node *count) {
    Step step = {
        &n->plan, &n->v, lanes, n->values[0], .accumulators = accumulators_of(n, copy), .early_exit = n->early_exit};
    step.fault_state = fault_state(n);
    if (count) {
        Node *bits = block_convert(n->g, n->v.block, TYPE_INT, count);
        Node *all = long_constant(n, bit_for_each_lane((VectorShape){'B', lanes}));
        Node *inactive = in_block(n, n->plan.direction > 0 ? IR_SHL : IR_USHR, all, bits);
        step.active = in_block(n, IR_AND, in_block(n, IR_XOR, inactive, all), all);
    }
    build_step(&step);
    advance(n, count ? count : long_constant(n, lanes));
}

static Block *block_with_phis(Nest *n, float frequency, Node *const *like, uint32_t count) {
    Block *block = block_new(n->g, frequency);
    for (uint32_t i = 0; i < count; i++) block_add_phi(n->g, block, node_new(n->g, IR_PHI, like[i]->type, 0, NULL));
    return block;
}

/* Goes on in a new block, whose phis take the place of the values of that many copies. */
static Block *enter_merge(Nest *n, int copies, float frequency) {
    uint32_t count = 1 + (uint32_t)copies * reduction_count(n);
    Block *merge = block_with_phis(n, frequency, n->values, count);
    block_goto_with(n->g, n->v.block, merge, n->values);
    memcpy(n->values, merge->phis.items, count * sizeof(Node *));
    n->v.block = merge;
    return merge;
}

static void add_partial_step(Nest *n, Test is_needed, Node *(*count)(Nest *n)) {
    Block *fork = n->v.block;
    Node **skipping = arena_copy(n->g->arena, n->values, (1 + reduction_count(n)) * sizeof(Node *));
    block_branch(n->g, fork, is_needed, 0.7f);
    n->v.block = fork->successors.items[0];
    add_step(n, n->lanes, 0, count(n));
    block_goto_with(n->g, fork->successors.items[1], enter_merge(n, 1, n->entries), skipping);
}

static Node *remaining_turns(Nest *n) {
    return in_block(n, n->plan.direction > 0 ? IR_SUB : IR_ADD, n->turns, n->values[0]);
}

/* A store gains most. NULL if no access moves. */
static Node *access_to_align(Nest *n) {
    Node *best = NULL;
    FOR_EACH (access, n->plan.accesses)
        if (moves(n, access) && (!best || (access->op == IR_STORE && best->op != IR_STORE))) best = access;
    return best;
}

static Node *turns_to_alignment(Nest *n) {
    Node *access = access_to_align(n);
    const NodePlan *own = plan_of(&n->plan, access);
    int bytes = bytes_of(n, access);
    Node *gap = n->plan.direction > 0
                    ? in_block(n, IR_SUB, long_constant(n, -own->displacement), own->stream->address)
                    : in_block(n, IR_ADD, own->stream->address, long_constant(n, own->displacement + bytes));
    gap = in_block(n, IR_USHR, gap, constant_int(n->g, __builtin_ctz((unsigned)bytes)));
    return in_block(n, IR_AND, gap, long_constant(n, n->lanes - n->plan.members));
}

static void add_loop(Nest *n, int lanes, int copies, float trips) {
    int direction = n->plan.direction, turns = lanes * copies;
    Node *limit = direction > 0 ? in_block(n, IR_ADD, n->turns, long_constant(n, 1 - turns))
                                : in_block(n, IR_SUB, long_constant(n, turns - 1), n->turns);
    Block *header = enter_merge(n, copies, n->entries * (trips + 1));
    block_branch(n->g, header, test_is_short_of(direction, n->values[0], limit), trips / (trips + 1));
    n->v.block = header->successors.items[0];
    for (int copy = 0; copy < copies; copy++) add_step(n, lanes, copy, NULL);
    block_goto_with(n->g, n->v.block, header, n->values);
    memcpy(n->values, header->phis.items, header->phis.count * sizeof(Node *));
    n->v.block = header->successors.items[1];
}

/* Whether counting a value twice changes the result. */
static bool counts_repeats(Reduction reduction) {
    return reduction.op == LANES_ADD || reduction.op == LANES_MUL || reduction.op == LANES_XOR;
}

static void start_reductions(Nest *n) {
    FOR_EACH (reduction, n->plan.reductions) {
        VectorShape s = {reduction.lane, n->lanes};
        Node *initial = value_at_start(&n->plan, reduction.variable.start);
        if (!reduction.term)
            initial = counts_repeats(reduction) ? vector_constant(&n->v, s, vector_identity(reduction.op, s.lane))
                                                : vector_broadcast(&n->v, s, initial);
        for (int copy = 0; copy < n->copies; copy++) accumulators_of(n, copy)[reduction_index] = initial;
    }
}

static void merge_copies(Nest *n) {
    FOR_EACH (reduction, n->plan.reductions)
        for (int copy = 1; copy < n->copies; copy++) {
            Node **first = &accumulators_of(n, 0)[reduction_index];
            *first = vector_binary(&n->v, reduction.op, (VectorShape){reduction.lane, n->lanes}, *first,
                                   accumulators_of(n, copy)[reduction_index]);
        }
}

static Node *finish_reduction(Nest *n, Node *start) {
    uint32_t index = 0;
    while (n->plan.reductions.items[index].variable.start != start) index++;
    Reduction reduction = n->plan.reductions.items[index];
    if (reduction.term) return accumulators_of(n, 0)[index];
    Node *result =
        vector_reduce(&n->v, reduction.op, (VectorShape){reduction.lane, n->lanes}, accumulators_of(n, 0)[index]);
    Op op = reduction.op == LANES_ADD ? IR_ADD : reduction.op == LANES_MUL ? IR_MUL : IR_XOR;
    if (counts_repeats(reduction)) result = in_block(n, op, value_at_start(&n->plan, start), result);
    if (lane_bits(reduction.lane) >= 32) return result;
    result = NODE(n->g, IR_NARROW, TYPE_INT, result);
    result->bits = node_origin(reduction.variable.next)->bits;
    return block_add_folded(n->g, n->v.block, result);
}

/* Ends the block with a jump, after which the variables have their values for that position. */
static void go_on_at(Nest *n, Node *position, Block *to) {
    Node **values = ARENA_ARRAY(n->g->arena, Node *, n->plan.variables.count);
    FOR_EACH (variable, n->plan.variables) {
        bool is_linear = variation_of(&n->plan, variable.start) == LINEAR;
        values[variable_index] =
            is_linear ? induction_at(n, variable.start, position) : finish_reduction(n, variable.start);
        if (!variable.store) continue;
        Node *store = node_copy(n->g, variable.store);
        store->inputs[0] = value_at_start(&n->plan, store->inputs[0]);
        store->inputs[2] = values[variable_index];
        block_append(n->g, n->v.block, store);
    }
    block_goto_with(n->g, n->v.block, to, values);
}

static void add_steps(Nest *n) {
    float steps = MIN(n->trips, LONGEST_STRIP) / (float)n->lanes;
    n->v = (VectorBuilder){
        .g = n->g, .block = block_new(n->g, n->entries), .preheader = n->plan.setup, .first_varying = n->g->node_count};
    block_goto(n->g, n->plan.setup, n->v.block);
    n->values[0] = long_constant(n, 0);
    start_reductions(n);
    if (n->has_partial_steps && steps >= STEPS_WORTH_ALIGNING && access_to_align(n))
        add_partial_step(n, (Test){TEST_LT, true, n->turns, long_constant(n, STEPS_WORTH_ALIGNING * n->lanes)},
                         turns_to_alignment);
    if (n->copies > 1) {
        add_loop(n, n->lanes, n->copies, steps / (float)n->copies);
        merge_copies(n);
        steps = (float)n->copies / 2;
    }
    add_loop(n, n->lanes, 1, MAX(steps, 1));
    if (n->has_partial_steps)
        add_partial_step(n, (Test){TEST_EQ, true, remaining_turns(n), long_constant(n, 0)}, remaining_turns);
    else if (n->least_lanes < n->lanes)
        add_loop(n, n->least_lanes, 1, 2);
    go_on_at(n, n->values[0], n->strip);
}

static void begin_strip_loop(Nest *n) {
    Block *header = n->plan.loop->header, *preheader = loop_preheader(n->plan.loop);
    Node **initial = ARENA_ARRAY(n->g->arena, Node *, header->phis.count);
    n->strip = n->plan.setup = block_with_phis(n, 2 * n->entries, header->phis.items, header->phis.count);
    FOR_EACH (phi, header->phis) {
        initial[phi_index] = phi->inputs[0];
        plan_of(&n->plan, phi)->at_start = n->strip->phis.items[phi_index];
    }
    preheader->successors.count = 0;
    block_goto_with(n->g, preheader, n->strip, initial);
    Node *poll = node_copy(n->g, block_poll(header));
    poll->state = state_map(n->g, poll->state, at_strip_start, n);
    block_append(n->g, n->strip, poll);
    n->idle = block_new(n->g, 0);
    n->early_exit = n->plan.exits_early ? block_with_phis(n, n->entries, (Node *[]){long_constant(n, 0)}, 1) : NULL;
}

static void hand_over(Nest *n) {
    Block *header = n->plan.loop->header;
    Block *entry = block_with_phis(n, n->entries, header->phis.items, header->phis.count);
    block_goto_with(n->g, n->idle, entry, n->strip->phis.items);
    if (n->early_exit) {
        n->v.block = n->early_exit;
        go_on_at(n, n->early_exit->phis.items[0], entry);
    }
    block_goto(n->g, entry, header);
    header->predecessors.items[0] = entry;
    header->predecessors.count--;
    FOR_EACH (phi, header->phis) phi->inputs[0] = entry->phis.items[phi_index];
    float share = n->often_overlaps ? 0.5f : MIN(1, (float)n->least_lanes / 2 / n->trips);
    FOR_EACH (block, n->plan.blocks) block->frequency *= share;
}

/* A vector of 128 bits has only two wide lanes, which pay unless an operation has to be built from others. */
static bool is_as_short_as_a_turn(const Nest *n) {
    uint32_t nodes = 0;
    FOR_EACH (block, n->plan.blocks) nodes += block->nodes.count;
    return n->v.block->nodes.count <= nodes;
}

/* Builds a step that is thrown away, to see whether that can be done and how wide its lanes are. */
static bool choose_sizes(Nest *n) {
    LoopPlan *plan = &n->plan;
    Node *zero = long_constant(n, 0);
    plan->setup = block_new(n->g, 0);
    n->v = (VectorBuilder){
        .g = n->g, .block = block_new(n->g, 0), .preheader = plan->setup, .first_varying = n->g->node_count};
    n->values = ARENA_ARRAY(n->g->arena, Node *, 1 + MOST_COPIES * reduction_count(n));
    Step trial = {plan, &n->v, 2, zero, .accumulators = accumulators_of(n, 0), .early_exit = block_new(n->g, 0)};
    FOR_EACH (phi, plan->loop->header->phis) plan_of(plan, phi)->at_start = phi;
    FOR_EACH (access, plan->accesses) plan_of(plan, access)->stream->address = zero;
    bool keeps_order = false;
    FOR_EACH (reduction, plan->reductions) {
        keeps_order |= reduction.term != NULL;
        trial.accumulators[reduction_index] =
            reduction.term ? reduction.variable.start : vector_iota(&n->v, (VectorShape){reduction.lane, 2});
    }
    uint32_t first_id = n->g->node_count;
    build_step(&trial);
    forget_start_values(plan);
    FOR_EACH (access, plan->accesses) plan_of(plan, access)->stream->address = NULL;
    if (trial.has_failed || n->v.is_lane_by_lane) return false;

    n->lanes = MIN(target_vector_bytes() / trial.widest_bytes, plan->most_lanes);
    n->has_partial_steps = target_masking('B') == MASKING_BY_BITS && !keeps_order;
    n->least_lanes = n->has_partial_steps ? LEAST_TURNS
                     : reduction_count(n) ? n->lanes
                                          : MAX(n->lanes / 4, LEAST_TURNS);
    if (n->lanes < LEAST_TURNS && is_as_short_as_a_turn(n)) n->least_lanes = n->lanes;
    n->least_lanes = MAX(n->least_lanes, plan->members);
    n->trips *= (float)plan->members;
    uint32_t size = n->g->node_count - first_id;
    n->copies = keeps_order ? 1 : MOST_COPIES;
    while (n->copies > 1 &&
           (size * (uint32_t)n->copies > MOST_UNROLLED_NODES || n->trips < (float)(2 * n->copies * n->lanes)))
        n->copies /= 2;
    return n->lanes >= n->least_lanes && n->trips >= (float)n->least_lanes;
}

static bool vectorize_loop(Graph *g, const Loop *loop, NodePlan *by_id) {
    Nest n = {.plan = {.g = g, .loop = loop, .by_id = by_id}, .g = g, .entries = loop_preheader(loop)->frequency};
    n.trips = loop->header->frequency / n.entries;
    if (!plan_loop(&n.plan) || (n.plan.exits_early && n.trips < LEAST_TRIPS_OF_SEARCH)) return false;
    FOR_EACH (later, n.plan.accesses)
        for (uint32_t i = 0; i < later_index; i++) {
            Node *earlier = n.plan.accesses.items[i];
            add_overlap(&n, earlier, later);
            if (n.plan.members > 1 && move_together(&n, earlier, later)) add_overlap(&n, later, earlier);
        }
    if (n.overlaps.count > MOST_OVERLAP_TESTS || !choose_sizes(&n)) return false;
    begin_strip_loop(&n);
    count_turns(&n);
    FOR_EACH (access, n.plan.accesses) find_address(&n, plan_of(&n.plan, access)->stream);
    FOR_EACH (overlap, n.overlaps) require_no_overlap(&n, overlap);
    add_steps(&n);
    hand_over(&n);
    return true;
}

static bool is_candidate(const Loop *loop) {
    const Block *header = loop->header;
    return !loop->has_inner && !header->is_cold && header->predecessors.count == 2 && block_poll(header) &&
           loop_preheader(loop)->frequency > 0 && loop_has_trips(loop, LEAST_TRIPS);
}

void vectorize(Graph *g) {
    NodePlan *by_id = NULL;
    bool has_changed = false;
    FOR_EACH (loop, g->loops) {
        if (!is_candidate(loop) || !target_vector_bytes()) continue;
        if (!by_id) by_id = ARENA_ARRAY(g->arena, NodePlan, g->node_count);
        has_changed |= vectorize_loop(g, loop, by_id);
    }
    if (!has_changed) return;
    graph_order(g);
    simplify_flow(g);
}
