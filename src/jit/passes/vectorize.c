/* Loop vectorization with AVX2. It takes a counted loop with a step of 1 and a body of one block, such as `a[i] =
 * b[i] + c` or `sum += a[i]`, whose range checks have been hoisted.
 *
 * Each node of the body becomes a step of a plan (jit/vector_loop.h): an array access loads or stores a whole
 * vector, an invariant is copied to every lane, and arithmetic works lane by lane. If a store or the sum needs a
 * node that has no vector form, the loop is left alone. Otherwise one VECTOR_LOOP node goes in front of it, and
 * yields the counter's value after the last whole vector. The original loop starts from there, and does the turns
 * that are left. */
#include "arch/cpu.h"
#include "classfile/descriptor.h"
#include "jit/passes/loops.h"
#include "jit/passes/passes.h"
#include "jit/vector_loop.h"

#define LEAST_TRIPS 12

typedef struct {
    Graph *g;
    const Loop *loop;
    Counter counter;
    Node *accumulator; /* The phi of a reduction, or NULL. */
    VectorLoop *plan;
    Nodes inputs;
    Node *values[MOST_VECTOR_STEPS]; /* What each step stands for. */
} Vectorizer;

#define NO_STEP (-1)

static uint8_t add_input(Vectorizer *v, Node *input) {
    VECTOR_PUSH_IN(v->g->arena, &v->inputs, input);
    return (uint8_t)(v->inputs.count - 1);
}

static int add_step(Vectorizer *v, Node *value, VectorStep step) {
    if (v->plan->step_count == MOST_VECTOR_STEPS) return NO_STEP;
    v->values[v->plan->step_count] = value;
    v->plan->steps[v->plan->step_count] = step;
    return (int)v->plan->step_count++;
}

static bool fits_lane(const Vectorizer *v, Type type) {
    return v->plan->shift == 3 ? type_is_wide(type) : type == TYPE_INT || (type == TYPE_FLOAT && v->plan->shift == 2);
}

static int step_for(Vectorizer *v, Node *value) {
    value = node_origin(value);
    for (uint32_t i = 0; i < v->plan->step_count; i++)
        if (v->values[i] == value) return (int)i;
    if (!loop_is_invariant(v->loop, value) || !fits_lane(v, value->type)) return NO_STEP;
    return add_step(v, value, (VectorStep){.kind = VECTOR_BROADCAST, .type = value->type, .a = add_input(v, value)});
}

/* Splits an index into the counter, at most one invariant and a constant. */
static bool split_index(const Vectorizer *v, Node *index, Node **offset, int64_t *displacement) {
    index = node_origin(index);
    if (index == v->counter.phi) return true;
    if (index->op != IR_ADD) return false;
    bool is_first = loop_is_invariant(v->loop, node_origin(index->inputs[0]));
    Node *fixed = node_origin(index->inputs[!is_first]);
    if (!loop_is_invariant(v->loop, fixed) || (!is_constant(fixed) && *offset)) return false;
    if (is_constant(fixed))
        *displacement += fixed->bits;
    else
        *offset = fixed;
    return split_index(v, index->inputs[is_first], offset, displacement);
}

/* The index has been shown to be in range by sums that do not wrap, so the same holds for its address. */
static bool add_access(Vectorizer *v, Node *node) {
    VectorLoop *plan = v->plan;
    Access access = node->access;
    Node *array = node_origin(node->inputs[0]), *offset = NULL;
    int64_t displacement = 0;
    bool is_plain = access.alias < ARRAY_ALIASES && access.letter != 'L' && access.shift == plan->shift &&
                    type_shift(access.letter) == plan->shift;
    if (!is_plain || node->state || node->inputs[1]->type != TYPE_INT || !loop_is_invariant(v->loop, array) ||
        !split_index(v, node->inputs[1], &offset, &displacement) || displacement < -(1 << 20) || displacement > 1 << 20)
        return false;
    if (!offset) offset = constant_int(v->g, 0);
    uint32_t stream = 0;
    while (stream < plan->stream_count && !(v->inputs.items[plan->streams[stream].array] == array &&
                                            node_same_value(v->inputs.items[plan->streams[stream].offset], offset)))
        stream++;
    if (stream == MOST_VECTOR_STREAMS) return false;
    if (stream == plan->stream_count)
        plan->streams[plan->stream_count++] = (VectorStream){add_input(v, array), add_input(v, offset), access.alias};
    int source = node->op == IR_STORE ? step_for(v, node->inputs[2]) : 0;
    VectorStep step = {.kind = node->op == IR_STORE ? VECTOR_STORE : VECTOR_LOAD,
                       .a = (uint8_t)stream,
                       .b = (uint8_t)source,
                       .immediate = access.offset + (int32_t)displacement * (1 << access.shift)};
    return source != NO_STEP && add_step(v, node, step) != NO_STEP;
}

/* In lanes narrower than an int, only what leaves the low bits independent of the high ones. */
static bool has_vector_form(const Vectorizer *v, const Node *node) {
    int shift = v->plan->shift;
    switch (node->op) {
    case IR_ADD:
    case IR_SUB:
    case IR_AND:
    case IR_OR:
    case IR_XOR: return true;
    case IR_MUL: return type_is_float(node->type) || shift == 1 || shift == 2;
    case IR_DIV:
    case IR_SQRT: return type_is_float(node->type);
    case IR_SHL:
    case IR_USHR: return shift >= 2 && is_constant(node->inputs[1]);
    case IR_SHR: return shift == 2 && is_constant(node->inputs[1]);
    case IR_NARROW: return type_shift((char)node->bits) >= shift;
    case IR_SELECT: {
        Node *const *in = node->inputs;
        bool chooses_operand = (node_same_value(in[0], in[2]) && node_same_value(in[1], in[3])) ||
                               (node_same_value(in[0], in[3]) && node_same_value(in[1], in[2]));
        return shift == 2 && node->type == TYPE_INT && node->test == TEST_LT && chooses_operand;
    }
    default: return false;
    }
}

static bool is_reduction(const Vectorizer *v, const Node *node) {
    return v->accumulator && node_origin(v->accumulator->inputs[1]) == node;
}

/* A node without a step is harmless until a store or the reduction needs it. */
static void add_operation(Vectorizer *v, Node *node) {
    if (!fits_lane(v, node->type) || !has_vector_form(v, node)) return;
    VectorStep step = {.kind = VECTOR_OPERATION, .op = node->op, .type = node->type};
    if (node->op == IR_SELECT) step.immediate = node_same_value(node->inputs[0], node->inputs[2]) == node->negated;
    bool is_shift = op_is_shift(node->op), is_unary = is_shift || node->input_count == 1;
    if (is_shift) step.immediate = (int32_t)node->inputs[1]->bits & ((8 << v->plan->shift) - 1);
    Node *first = node->inputs[0], *second = is_unary ? first : node->inputs[1];
    if (is_reduction(v, node)) {
        bool is_associative = !type_is_float(node->type) && v->plan->shift >= 2 &&
                              (node->op == IR_SELECT || (op_has(node->op, COMMUTES) && node->op != IR_MUL));
        if (!is_associative || (node_origin(first) != v->accumulator && node_origin(second) != v->accumulator)) return;
        step.kind = VECTOR_REDUCTION;
        first = second = node_origin(first) == v->accumulator ? second : first;
    }
    int a = step_for(v, first), b = a == NO_STEP ? a : step_for(v, second);
    step.a = (uint8_t)a;
    step.b = (uint8_t)b;
    if (b != NO_STEP && add_step(v, step.kind == VECTOR_REDUCTION ? NULL : node, step) != NO_STEP)
        v->plan->reduces |= step.kind == VECTOR_REDUCTION;
}

static bool plan_body(Vectorizer *v, const Block *body) {
    bool has_effect = false;
    FOR_EACH (node, body->nodes)
        if (node->op == IR_LOAD || node->op == IR_STORE) v->plan->shift = node->access.shift;
    FOR_EACH (node, body->nodes) {
        if (node->op == IR_LOAD || node->op == IR_STORE) {
            if (!add_access(v, node)) return false;
            has_effect |= node->op == IR_STORE;
        } else if (op_has(node->op, PURE)) {
            add_operation(v, node);
        } else if (node->op != IR_REFINE) {
            return false;
        }
    }
    return v->plan->stream_count && v->inputs.count <= MOST_VECTOR_INPUTS &&
           (v->accumulator ? v->plan->reduces : has_effect);
}

static bool find_shape(Vectorizer *v) {
    const Block *header = v->loop->header;
    if (v->loop->blocks.count != 2 || header->phis.count > 2 || header->nodes.count != 1 || header->is_cold)
        return false;
    FOR_EACH (phi, header->phis) {
        if (!loop_find_counter(v->loop, phi, &v->counter) || v->counter.step != 1) continue;
        v->accumulator = header->phis.count == 2 ? header->phis.items[!phi_index] : NULL;
        return !v->counter.is_inclusive && loop_is_invariant(v->loop, v->counter.limit);
    }
    return false;
}

static void vectorize_loop(Graph *g, const Loop *loop) {
    Vectorizer v = {.g = g, .loop = loop};
    Block *preheader = loop_preheader(loop);
    if (loop->header->frequency < LEAST_TRIPS * preheader->frequency || !find_shape(&v)) return;
    v.plan = ARENA_NEW(g->arena, VectorLoop);
    add_input(&v, v.counter.phi->inputs[0]);
    add_input(&v, v.counter.limit);
    add_input(&v, v.accumulator ? v.accumulator->inputs[0] : constant_int(g, 0));
    if (!plan_body(&v, loop->blocks.items[1])) return;
    Node *turns = v.counter.phi->inputs[0] = node_new(g, IR_VECTOR_LOOP, TYPE_INT, v.inputs.count, v.inputs.items);
    turns->vector_loop = v.plan;
    turns->stamp = v.counter.phi->stamp;
    block_append(g, preheader, turns);
    if (!v.accumulator) return;
    v.accumulator->inputs[0] = node_new(g, IR_VECTOR_RESULT, v.accumulator->type, 0, NULL);
    block_append(g, preheader, v.accumulator->inputs[0]);
}

void vectorize(Graph *g) {
    if (cpu.avx2)
        FOR_EACH (loop, g->loops) vectorize_loop(g, loop);
}
