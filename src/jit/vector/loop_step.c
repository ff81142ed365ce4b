/* Builds the vector code for one step of a loop.
 *
 * Accesses and exits are built in the body's order, and everything else when one of them needs it. Java computes with
 * bytes and shorts as ints, but often only the low bits are wanted, or the values are known to be small. So a value is
 * asked for in lanes of some width, and wider ones are used only where the result would differ. A branch within the
 * body is gone: each block has a mask of the lanes that reach it, its predicate. */
#include "jit/fold.h"
#include "jit/passes/cloner.h"
#include "jit/passes/loops.h"
#include "jit/vector/loop_plan.h"

#include <string.h>

#define EARLY_EXIT_PROBABILITY 0.1f

Node *value_at_start(LoopPlan *plan, Node *value) {
    if (loop_is_invariant(plan->loop, value)) return value;
    if (node_refined(value)) return value_at_start(plan, node_refined(value));
    NodePlan *own = plan_of(plan, value);
    if (own->at_start) return own->at_start;
    Node *copy = node_copy(plan->g, value);
    for (uint32_t i = 0; i < copy->input_count; i++) copy->inputs[i] = value_at_start(plan, value->inputs[i]);
    if (copy->type == TYPE_INT && copy->op != IR_LOAD) copy->stamp = stamp_of_letter('I');
    own->at_start = block_add_folded(plan->g, plan->setup, copy);
    return own->at_start;
}

void forget_start_values(LoopPlan *plan) {
    FOR_EACH (block, plan->blocks)
        FOR_EACH (node, block->nodes) plan->by_id[node->id].at_start = NULL;
}

static Node *lanes_of(Step *s, Node *value, char lane);

static VectorShape shape(Step *s, char lane) {
    s->widest_bytes = MAX(s->widest_bytes, 1 << type_shift(lane));
    return (VectorShape){lane, s->lanes};
}

static Node *give_up(Step *s, char lane) {
    s->has_failed = true;
    return vector_constant(s->v, shape(s, lane), 0);
}

static char natural_lane(const Node *value) { return "VIJFD"[value->type]; }
static Node *natural_lanes(Step *s, Node *value) { return lanes_of(s, value, natural_lane(value)); }

static Node *change_lanes(Step *s, Node *vector, char from, char to, bool is_unsigned) {
    shape(s, to);
    if (is_unsigned && lane_bits(to) > lane_bits(from)) return vector_zero_extend(s->v, shape(s, from), to, vector);
    return vector_convert(s->v, shape(s, from), to, vector);
}

/* Lanes that hold the whole of some integers. */
typedef struct {
    char lane;
    bool is_unsigned;
} ExactLanes;

static ExactLanes exact_lanes(const Node *a, const Node *b, char narrowest) {
    Range first = range_of(a), second = range_of(b), range = {MIN(first.min, second.min), MAX(first.max, second.max)};
    for (int shift = type_shift(narrowest); shift < type_shift(natural_lane(a)); shift++) {
        int64_t half = (int64_t)1 << ((8 << shift) - 1);
        if (range_is_within(range, (Range){-half, half - 1})) return (ExactLanes){"BSI"[shift], false};
        if (range_is_within(range, (Range){0, 2 * half - 1})) return (ExactLanes){"BSI"[shift], true};
    }
    return (ExactLanes){natural_lane(a), false};
}

typedef struct {
    Node *vector;
    char lane;
} Mask;

/* It is in lanes of that width if that costs nothing. */
static Mask mask_near(Step *s, Test test, char lane) {
    LoopPlan *plan = s->plan;
    Variation variation = MAX(variation_of(plan, test.a), variation_of(plan, test.b));
    if (variation == ACCUMULATED || test.kind > TEST_BELOW) return (Mask){give_up(s, lane), lane};
    if (variation == UNIFORM) {
        Type type = type_of_letter(integer_lane(lane));
        test.a = value_at_start(plan, test.a);
        test.b = value_at_start(plan, test.b);
        Node *bits =
            node_with_test(plan->g, IR_SELECT, type, test, constant(plan->g, type, -1), constant(plan->g, type, 0));
        bits = block_add_folded(plan->g, plan->setup, bits);
        return (Mask){vector_broadcast(s->v, shape(s, integer_lane(lane)), bits), lane};
    }
    ExactLanes exact =
        type_is_float(test.a->type) ? (ExactLanes){natural_lane(test.a), false} : exact_lanes(test.a, test.b, lane);
    Node *a = lanes_of(s, test.a, exact.lane), *b = lanes_of(s, test.b, exact.lane);
    TestKind kind = exact.is_unsigned && test.kind == TEST_LT ? TEST_BELOW : test.kind;
    Node *mask = vector_compare(s->v, kind, shape(s, exact.lane), a, b);
    return (Mask){test.negated ? vector_not(s->v, shape(s, exact.lane), mask) : mask, exact.lane};
}

static Node *mask_of(Step *s, Test test, char lane) {
    Mask mask = mask_near(s, test, lane);
    return vector_mask_convert(s->v, shape(s, mask.lane), shape(s, lane).lane, mask.vector);
}

/* NULL stands for all lanes. */
static Node *both(Step *s, char lane, Node *a, Node *b) {
    return a && b ? vector_binary(s->v, LANES_AND, shape(s, lane), a, b) : a ? a : b;
}

static Node *predicate_of(Step *s, const Block *block, char lane) {
    if (loop_always_runs(s->plan->loop, block)) return NULL;
    uint32_t index = 0;
    while (s->plan->blocks.items[index] != block) index++;
    Node **predicate = &s->predicates[index][type_shift(lane)];
    if (*predicate) return *predicate;
    FOR_EACH (from, block->predecessors) {
        Node *mask = predicate_of(s, from, lane);
        Test unused, test;
        if (from->end->op == IR_IF && !is_loop_exit(s->plan, from->end, &unused)) {
            test = node_test(from->end);
            mask = both(s, lane, mask, mask_of(s, from->successors.items[0] == block ? test : test_not(test), lane));
        }
        if (!mask) mask = vector_constant(s->v, shape(s, lane), -1);
        *predicate = *predicate ? vector_binary(s->v, LANES_OR, shape(s, lane), *predicate, mask) : mask;
    }
    return *predicate;
}

static Node *linear_lanes(Step *s, Node *value, char lane) {
    VectorBuilder *v = s->v;
    VectorShape all = shape(s, lane);
    int64_t stride = stride_of(s->plan, value), per_lane = stride * s->plan->direction;
    Node *first = vector_broadcast(v, all, value_at_start(s->plan, value)), *iota = vector_iota(v, all);
    if (per_lane != 1) iota = vector_binary(v, LANES_MUL, all, iota, vector_constant(v, all, per_lane));
    first = vector_binary(v, LANES_ADD, all, first, iota);
    if (s->plan->direction < 0)
        first = vector_binary(v, LANES_ADD, all, first, vector_constant(v, all, stride * (s->lanes - 1)));
    Node *moved = SCALAR(v, IR_MUL, TYPE_LONG, s->position, constant(v->g, TYPE_LONG, per_lane));
    return vector_binary(v, LANES_ADD, all, first, vector_broadcast(v, all, moved));
}

/* Whether it is Math.abs of an integer. */
static bool is_magnitude(Choice choice) {
    Node *negative = node_origin(choice.test.negated ? choice.no : choice.yes), *a = choice.test.a;
    return choice.test.kind == TEST_LT && !type_is_float(a->type) && is_constant_equal(choice.test.b, 0) &&
           negative->op == IR_NEG && node_same_value(negative->inputs[0], a) &&
           node_same_value(choice.test.negated ? choice.yes : choice.no, a);
}

static Node *chosen_lanes(Step *s, Choice choice, char lane) {
    VectorOp op;
    if (is_extreme(choice, &op)) {
        ExactLanes exact = exact_lanes(choice.test.a, choice.test.b, lane);
        if (exact.is_unsigned) op = op == LANES_MIN ? LANES_UNSIGNED_MIN : LANES_UNSIGNED_MAX;
        Node *a = lanes_of(s, choice.test.a, exact.lane), *b = lanes_of(s, choice.test.b, exact.lane);
        return change_lanes(s, vector_binary(s->v, op, shape(s, exact.lane), a, b), exact.lane, lane, false);
    }
    if (is_magnitude(choice)) {
        ExactLanes exact = exact_lanes(choice.test.a, choice.test.a, lane);
        Node *a = lanes_of(s, choice.test.a, exact.lane);
        if (!exact.is_unsigned) a = vector_unary(s->v, LANES_ABS, shape(s, exact.lane), a);
        return change_lanes(s, a, exact.lane, lane, false);
    }
    Node *mask = mask_of(s, choice.test, lane), *yes = lanes_of(s, choice.yes, lane);
    return vector_blend(s->v, shape(s, lane), mask, yes, lanes_of(s, choice.no, lane));
}

static Node *merged_lanes(Step *s, const Node *phi, char lane) {
    Node *result = lanes_of(s, phi->inputs[0], lane);
    for (uint32_t i = 1; i < phi->input_count; i++) {
        Node *mask = predicate_of(s, phi->block->predecessors.items[i], lane);
        result = vector_blend(s->v, shape(s, lane), mask, lanes_of(s, phi->inputs[i], lane), result);
    }
    return result;
}

static Node *shift_by(Step *s, VectorOp op, char lane, Node *vector, int count) {
    if (count >= lane_bits(lane) && op != LANES_SHR) return vector_constant(s->v, shape(s, lane), 0);
    return vector_shift(s->v, op, shape(s, lane), vector, constant_int(s->v->g, MIN(count, lane_bits(lane) - 1)));
}

static Node *shifted_lanes(Step *s, const Node *node, VectorOp op, char lane) {
    Node *a = node->inputs[0], *count = node_origin(node->inputs[1]), *result;
    char natural = natural_lane(node);
    int bits = lane_bits(natural);
    if (is_constant(count) && op != LANES_ROTATE) {
        int by = (int)count->bits & (bits - 1);
        ExactLanes exact = op == LANES_SHL ? (ExactLanes){lane, false} : exact_lanes(a, a, lane);
        if (op != LANES_SHL && exact.lane != natural) {
            bool shows_zeros = op == LANES_USHR && !exact.is_unsigned && by + lane_bits(lane) > bits;
            if (shows_zeros) exact.lane = natural;
            if (!shows_zeros) op = exact.is_unsigned ? LANES_USHR : LANES_SHR;
        }
        return change_lanes(s, shift_by(s, op, exact.lane, lanes_of(s, a, exact.lane), by), exact.lane, lane, false);
    }
    VectorShape all = shape(s, natural);
    if (variation_of(s->plan, count) == UNIFORM) {
        result = vector_shift(s->v, op, all, natural_lanes(s, a), value_at_start(s->plan, count));
    } else {
        Node *counts = change_lanes(s, natural_lanes(s, count), 'I', natural, true);
        counts = vector_binary(s->v, LANES_AND, all, counts, vector_constant(s->v, all, bits - 1));
        result = vector_binary(s->v, op, all, natural_lanes(s, a), counts);
    }
    return change_lanes(s, result, natural, lane, false);
}

/* By a positive constant. An int is multiplied by the reciprocal, which is rounded up in 32 bits. */
static Node *quotient_lanes(Step *s, const Node *node) {
    const Node *by = node_origin(node->inputs[1]);
    char lane = natural_lane(node);
    bool is_power_of_two = is_constant(by) && by->bits > 1 && !(by->bits & (by->bits - 1));
    if (!is_constant(by) || by->bits < 2 || (lane == 'J' && !is_power_of_two)) return give_up(s, lane);
    int log = 64 - __builtin_clzll((uint64_t)by->bits - 1);
    Node *a = natural_lanes(s, node->inputs[0]), *signs = shift_by(s, LANES_SHR, lane, a, 63);
    if (is_power_of_two) {
        Node *bias = shift_by(s, LANES_USHR, lane, signs, lane_bits(lane) - log);
        return shift_by(s, LANES_SHR, lane, vector_binary(s->v, LANES_ADD, shape(s, lane), a, bias), log);
    }
    Node *reciprocal = vector_constant(s->v, shape(s, 'J'), ((int64_t)1 << (31 + log)) / by->bits + 1);
    Node *product = vector_binary(s->v, LANES_MUL, shape(s, 'J'), change_lanes(s, a, 'I', 'J', false), reciprocal);
    Node *floor = change_lanes(s, shift_by(s, LANES_SHR, 'J', product, 31 + log), 'J', 'I', false);
    return vector_binary(s->v, LANES_SUB, shape(s, 'I'), floor, signs);
}

static Node *converted_lanes(Step *s, const Node *node, char lane) {
    Node *a = node->inputs[0], *origin = node_origin(a);
    char from = natural_lane(a), to = natural_lane(node);
    /* Rounding a square root twice gives what rounding it once would. */
    const Node *widened = origin->op == IR_SQRT ? node_origin(origin->inputs[0]) : NULL;
    if (to == 'F' && widened && widened->op == IR_CONVERT && widened->inputs[0]->type == TYPE_FLOAT)
        return vector_unary(s->v, LANES_SQRT, shape(s, 'F'), natural_lanes(s, widened->inputs[0]));
    if (lane_is_float(from) || lane_is_float(to))
        return change_lanes(s, change_lanes(s, natural_lanes(s, a), from, to, false), to, lane, false);
    if (lane != 'J') return lanes_of(s, a, lane);
    return change_lanes(s, natural_lanes(s, a), 'I', 'J', false);
}

static Node *narrowed_lanes(Step *s, const Node *node, char lane) {
    char narrow = integer_lane((char)node->bits);
    if (lane_bits(lane) <= lane_bits(narrow)) return lanes_of(s, node->inputs[0], lane);
    return change_lanes(s, lanes_of(s, node->inputs[0], narrow), narrow, lane, node->bits == 'C');
}

static char window_lane(const Step *s, Node *load) {
    return "BSIJ"[__builtin_ctz((unsigned)access_bytes(s->plan, load))];
}

static Node *lanes_in_window(Step *s, Node *load, char lane) {
    const NodePlan *own = plan_of(s->plan, load);
    char letter = load->access.letter, wide = window_lane(s, load);
    int spare = lane_bits(wide) - lane_bits(letter), below = 8 * own->place_in_window;
    bool is_unsigned = letter == 'C';
    Node *result = own->window;
    if (lane_bits(lane) <= lane_bits(letter))
        result = shift_by(s, LANES_USHR, wide, result, below);
    else
        result = shift_by(s, is_unsigned ? LANES_USHR : LANES_SHR, wide,
                          shift_by(s, LANES_SHL, wide, result, spare - below), spare);
    return change_lanes(s, result, wide, integer_lane(lane), is_unsigned);
}

static Node *new_lanes(Step *s, Node *node, char lane) {
    static const uint8_t operations[IR_OP_COUNT] = {
        [IR_ADD] = LANES_ADD,
        [IR_SUB] = LANES_SUB,
        [IR_MUL] = LANES_MUL,
        [IR_DIV] = LANES_DIV,
        [IR_AND] = LANES_AND,
        [IR_OR] = LANES_OR,
        [IR_XOR] = LANES_XOR,
        [IR_MIN] = LANES_MIN,
        [IR_MAX] = LANES_MAX,
        [IR_NEG] = LANES_NEG,
        [IR_ABS] = LANES_ABS,
        [IR_SQRT] = LANES_SQRT,
        [IR_SHL] = LANES_SHL,
        [IR_SHR] = LANES_SHR,
        [IR_USHR] = LANES_USHR,
        [IR_ROTATE] = LANES_ROTATE,
        [IR_BIT_COUNT] = LANES_BIT_COUNT,
        [IR_LEADING_ZEROS] = LANES_LEADING_ZEROS,
        [IR_TRAILING_ZEROS] = LANES_TRAILING_ZEROS,
        [IR_REVERSE_BYTES] = LANES_REVERSE_BYTES,
    };
    VectorBuilder *v = s->v;
    VectorOp op = operations[node->op];
    Node *const *in = node->inputs;
    Choice choice;
    if (find_choice(node, &choice)) return chosen_lanes(s, choice, lane);
    if ((node->op == IR_DIV || node->op == IR_REM) && !type_is_float(node->type)) {
        Node *quotient = change_lanes(s, quotient_lanes(s, node), natural_lane(node), lane, false);
        if (node->op == IR_DIV) return quotient;
        Node *whole = vector_binary(v, LANES_MUL, shape(s, lane), quotient, lanes_of(s, in[1], lane));
        return vector_binary(v, LANES_SUB, shape(s, lane), lanes_of(s, in[0], lane), whole);
    }
    switch (node->op) {
    case IR_PHI: return merged_lanes(s, node, lane);
    case IR_LOAD: {
        if (plan_of(s->plan, node)->stride > 1) return lanes_in_window(s, node, lane);
        char letter = node->access.letter, loaded = lane_is_float(letter) ? letter : integer_lane(letter);
        return change_lanes(s, plan_of(s->plan, node)->lanes[type_shift(letter)], loaded, lane, letter == 'C');
    }
    case IR_ADD:
    case IR_SUB:
    case IR_MUL:
    case IR_DIV:
    case IR_AND:
    case IR_OR:
    case IR_XOR:
    case IR_MIN:
    case IR_MAX: {
        Node *a = lanes_of(s, in[0], lane);
        return vector_binary(v, op, shape(s, lane), a, lanes_of(s, in[1], lane));
    }
    case IR_NEG:
    case IR_ABS:
    case IR_SQRT: return vector_unary(v, op, shape(s, lane), lanes_of(s, in[0], lane));
    case IR_ROUND:
        return vector_with_immediate(v, LANES_ROUND, shape(s, lane), lanes_of(s, in[0], lane), (int32_t)node->bits);
    case IR_FMA: {
        Node *a = lanes_of(s, in[0], lane), *b = lanes_of(s, in[1], lane);
        return vector_fma(v, shape(s, lane), a, b, lanes_of(s, in[2], lane));
    }
    case IR_SHL:
    case IR_SHR:
    case IR_USHR:
    case IR_ROTATE: return shifted_lanes(s, node, op, lane);
    case IR_BIT_COUNT:
    case IR_LEADING_ZEROS:
    case IR_TRAILING_ZEROS:
    case IR_REVERSE_BYTES: {
        char operand = natural_lane(in[0]);
        return change_lanes(s, vector_unary(v, op, shape(s, operand), natural_lanes(s, in[0])), operand, lane, false);
    }
    case IR_REINTERPRET: return change_lanes(s, natural_lanes(s, in[0]), natural_lane(node), lane, false);
    case IR_CONVERT: return converted_lanes(s, node, lane);
    case IR_NARROW: return narrowed_lanes(s, node, lane);
    default: return give_up(s, lane);
    }
}

/* The lane is the value's own type, or a narrower integer. */
static Node *lanes_of(Step *s, Node *value, char lane) {
    Variation variation = variation_of(s->plan, value);
    if (variation == UNIFORM) return vector_broadcast(s->v, shape(s, lane), value_at_start(s->plan, value));
    Node **known = &plan_of(s->plan, value)->lanes[type_shift(lane)];
    if (!*known) *known = variation == LINEAR ? linear_lanes(s, value, lane) : new_lanes(s, node_origin(value), lane);
    return *known;
}

static Node *bits_of(Step *s, char lane, Node *mask) {
    Node *bits = mask ? vector_mask_bits(s->v, shape(s, lane), mask) : NULL;
    return bits && s->active ? SCALAR(s->v, IR_AND, TYPE_LONG, bits, s->active) : bits ? bits : s->active;
}

/* The one that an earlier load of the step has made, with no store since; or NULL. */
static Node *shared_window(const Step *s, Node *load) {
    const NodePlan *own = plan_of(s->plan, load);
    Node *window = NULL;
    for (Node **earlier = s->plan->accesses.items; *earlier != load; earlier++) {
        const NodePlan *other = plan_of(s->plan, *earlier);
        if ((*earlier)->op == IR_STORE) window = NULL;
        if (other->stream == own->stream && other->displacement == own->displacement) window = other->window;
    }
    return window;
}

static void build_access(Step *s, Node *node) {
    NodePlan *own = plan_of(s->plan, node);
    own->window = own->stride > 1 ? shared_window(s, node) : NULL;
    if (own->window) return;
    char letter = node->access.letter, lane = lane_is_float(letter) ? letter : integer_lane(letter);
    if (own->stride > 1) lane = window_lane(s, node);
    int shift = type_shift(lane);
    Node *value = node->op == IR_STORE ? lanes_of(s, node->inputs[2], lane) : NULL;
    Node *mask = value ? predicate_of(s, node->block, lane) : NULL;
    if (mask && target_masking(lane) == MASKING_NONE) s->has_failed = true;
    if (target_masking(lane) == MASKING_BY_BITS)
        mask = bits_of(s, lane, mask);
    else if (mask)
        mask = vector_mask_for_access(s->v, shape(s, lane), mask);
    Access access = {.offset = own->displacement - (s->plan->direction < 0 ? (s->lanes - 1) << shift : 0),
                     .shift = (uint8_t)shift,
                     .alias = node->access.alias,
                     .base_kind = BASE_ADDRESS};
    Node *vector = vector_access(s->v, shape(s, lane), access, own->stream->address, s->position, value, mask);
    if (own->stride > 1)
        own->window = vector;
    else if (!value)
        own->lanes[shift] = vector;
    if (!node->state) return;
    vector->state = s->fault_state;
    vector->place = node->place;
    vector->reason = node->reason;
}

/* The original loop goes on with the very turn that leaves, if the turns before it had nothing to do. */
static Node *position_of_exit(Step *s, Node *leaving) {
    VectorBuilder *v = s->v;
    if (s->plan->direction > 0) {
        Node *skipped = SCALAR(v, IR_CONVERT, TYPE_LONG, SCALAR(v, IR_TRAILING_ZEROS, TYPE_INT, leaving));
        return SCALAR(v, IR_ADD, TYPE_LONG, s->position, skipped);
    }
    Node *skipped =
        SCALAR(v, IR_ADD, TYPE_INT, SCALAR(v, IR_LEADING_ZEROS, TYPE_INT, leaving), constant_int(v->g, s->lanes - 64));
    return SCALAR(v, IR_SUB, TYPE_LONG, s->position, SCALAR(v, IR_CONVERT, TYPE_LONG, skipped));
}

static void leave_if_any(Step *s, Node *leaving) {
    VectorBuilder *v = s->v;
    Block *from = v->block;
    block_branch(v->g, from, (Test){TEST_EQ, true, leaving, constant(v->g, TYPE_LONG, 0)}, EARLY_EXIT_PROBABILITY);
    v->block = from->successors.items[0];
    Node *position = s->plan->has_stores ? s->position : position_of_exit(s, leaving);
    block_goto_with(v->g, v->block, s->early_exit, &position);
    v->block = from->successors.items[1];
}

/* `leaving` has a bit for each lane that an exit so far takes, or is NULL. No store comes before an exit. */
static void build_node(Step *s, Node *node, Node **leaving) {
    Test stays;
    if (is_loop_exit(s->plan, node, &stays) && !is_limit(s->plan, stays)) {
        Mask mask = mask_near(s, test_not(stays), 'B');
        Node *bits = bits_of(s, mask.lane, both(s, mask.lane, mask.vector, predicate_of(s, node->block, mask.lane)));
        *leaving = *leaving ? SCALAR(s->v, IR_OR, TYPE_LONG, *leaving, bits) : bits;
    }
    if (!node_is_access(node) || variation_of(s->plan, node) != VARYING || plan_of(s->plan, node)->is_left_out) return;
    if (node->op == IR_STORE && *leaving) {
        leave_if_any(s, *leaving);
        *leaving = NULL;
    }
    build_access(s, node);
}

static void forget_lanes(const LoopPlan *plan, Nodes nodes) {
    FOR_EACH (node, nodes) memset(plan->by_id[node->id].lanes, 0, sizeof plan->by_id->lanes);
}

static Node *accumulate_in_order(Step *s, Reduction reduction, Node *result) {
    Node *terms = lanes_of(s, reduction.term, reduction.lane);
    for (int i = 0; i < s->lanes; i++) {
        Node *term = vector_lane(s->v, shape(s, reduction.lane), terms, s->plan->direction > 0 ? i : s->lanes - 1 - i);
        result = SCALAR(s->v, reduction.op == LANES_ADD ? IR_ADD : IR_MUL, result->type, result, term);
    }
    return result;
}

static Node *accumulate(Step *s, Reduction reduction, Node *before) {
    if (reduction.term) return accumulate_in_order(s, reduction, before);
    VectorShape all = shape(s, reduction.lane);
    plan_of(s->plan, reduction.variable.start)->lanes[type_shift(all.lane)] = before;
    Node *after = lanes_of(s, reduction.variable.next, all.lane);
    return s->active ? vector_blend(s->v, all, vector_mask_of_bits(s->v, all, s->active), after, before) : after;
}

void build_step(Step *s) {
    LoopPlan *plan = s->plan;
    s->predicates = arena_allocate(plan->g->arena, plan->blocks.count * sizeof *s->predicates);
    FOR_EACH (block, plan->blocks) {
        forget_lanes(plan, block->phis);
        forget_lanes(plan, block->nodes);
    }
    Node *leaving = NULL;
    FOR_EACH (block, plan->blocks) {
        FOR_EACH (node, block->nodes) build_node(s, node, &leaving);
        build_node(s, block->end, &leaving);
    }
    if (leaving) leave_if_any(s, leaving);
    FOR_EACH (reduction, plan->reductions)
        s->accumulators[reduction_index] = accumulate(s, reduction, s->accumulators[reduction_index]);
}
