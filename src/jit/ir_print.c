/* The graph as text. Values and blocks are numbered as they appear, so that equal graphs print alike. */
#include "jit/barriers.h"
#include "jit/ir.h"

#include <ctype.h>
#include <inttypes.h>

typedef struct {
    FILE *out;
    uint32_t *numbers;
} Printer;

#define AS_NAME(name, ...) #name,
const char *const op_names[] = {IR_OPS(AS_NAME) NULL};
const char *const test_names[] = {TEST_KINDS(AS_NAME) NULL};
static const char *const vector_op_names[] = {VECTOR_OPS(AS_NAME)};
#undef AS_NAME

static void print_lower(const Printer *p, const char *prefix, const char *name) {
    fputs(prefix, p->out);
    while (*name) fputc(tolower(*name++), p->out);
}

static char type_letter(Type type) { return "vijfdaxyz"[type]; }

static void print_value(const Printer *p, Node *value) {
    value = node_current(value);
    if (value->op == IR_OBJECT) {
        fprintf(p->out, " <%s>", value->stamp.type->name->text);
    } else if (value->op == IR_REMOVED) {
        fputs(" {", p->out);
        for (uint32_t i = 0; i < value->input_count; i++) print_value(p, value->inputs[i]);
        fputs(" }", p->out);
    } else if (!is_constant(value)) {
        fprintf(p->out, " %c%u", type_letter(value->type), p->numbers[value->id]);
    } else if (value->type == TYPE_REF) {
        fputs(" null", p->out);
    } else {
        fprintf(p->out, " %" PRId64 "%.*s", value->bits, value->type != TYPE_INT, &"VIJFD"[value->type]);
    }
}

static void print_state(const Printer *p, const State *state) {
    if (!state) return;
    print_state(p, state->caller);
    fputs(" [", p->out);
    if (state->place) fprintf(p->out, "%s@%d:", state->place->body->method->name->text, state->place->bci);
    for (uint32_t i = is_constant(state->values[0]); i < state->count; i++) print_value(p, state->values[i]);
    fputs(" ]", p->out);
}

static void print_details(const Printer *p, const Node *node) {
    switch (node->op) {
    case IR_LOAD:
    case IR_STORE:
    case IR_COMPARE_EXCHANGE:
    case IR_EXCHANGE:
    case IR_FETCH_ADD:
        fprintf(p->out, " %c+%d", node->access.letter, node->access.offset);
        if (node->access.field) fprintf(p->out, " %s", node->access.field->name->text);
        break;
    case IR_CALL: {
        const Method *method = node->input_count ? node_address(node->inputs[node->input_count - 1]) : NULL;
        if (method) fprintf(p->out, " %s.%s", method->holder->name->text, method->name->text);
        break;
    }
    case IR_VECTOR_LOAD:
    case IR_VECTOR_STORE:
        fprintf(p->out, " %c%d+%d", node->access.letter, node->access.lanes, node->access.offset);
        break;
    case IR_VECTOR:
        print_lower(p, " ", vector_op_names[node->vector.op]);
        fprintf(p->out, " %c%d", node->vector.lane, node->vector.lanes);
        if (node->vector.from) fprintf(p->out, " from %c", node->vector.from);
        if (node->vector.immediate) fprintf(p->out, " #%d", node->vector.immediate);
        break;
    case IR_BARRIER: fprintf(p->out, " %s+%d", barriers[node->barrier].name, node->access.offset); break;
    case IR_NARROW: fprintf(p->out, " %c", (char)node->bits); break;
    default: break;
    }
    if (node->checks_null) fputs(" checks_null", p->out);
}

static bool is_class_input(const Node *node, uint32_t i) {
    if (node->op == IR_NEW || node->op == IR_NEW_ARRAY) return i == 0;
    return node_has_test(node) &&
           (node->test == TEST_READY ? i == 0 : i == 1 && node->test >= TEST_EXACT && node->test <= TEST_CASTABLE);
}

static void print_node(const Printer *p, Node *node) {
    fputc(' ', p->out);
    if (node->type) {
        print_value(p, node);
        fputs(" =", p->out);
    }
    print_lower(p, " ", op_names[node->op]);
    if (node_has_test(node)) print_lower(p, node->negated ? " !" : " ", test_names[node->test]);
    for (uint32_t i = 0; i < node->input_count; i++) {
        const Class *type = is_class_input(node, i) ? node_address(node->inputs[i]) : NULL;
        if (type)
            fprintf(p->out, " #%s", type->name->text);
        else
            print_value(p, node->inputs[i]);
    }
    print_details(p, node);
    print_state(p, node->state);
    if (op_has(node->op, ENDS))
        FOR_EACH (successor, node->block->successors) fprintf(p->out, " b%u", successor->number);
    fputc('\n', p->out);
}

void graph_print(const Graph *g, FILE *out) {
    Printer p = {out, ARENA_ARRAY(g->arena, uint32_t, g->node_count)};
    uint32_t count = 0;
    FOR_EACH (block, g->blocks) {
        FOR_EACH (phi, block->phis) p.numbers[phi->id] = count++;
        FOR_EACH (node, block->nodes)
            if (node->type) p.numbers[node->id] = count++;
    }
    FOR_EACH (block, g->blocks) {
        fprintf(out, "b%u:", block->number);
        if (block->predecessors.count > 1)
            FOR_EACH (predecessor, block->predecessors) fprintf(out, " b%u", predecessor->number);
        if (block->frequency != 1) fprintf(out, " x%.3g", (double)block->frequency);
        fputs(block->is_cold ? " cold\n" : "\n", out);
        FOR_EACH (phi, block->phis) print_node(&p, phi);
        FOR_EACH (node, block->nodes) print_node(&p, node);
        print_node(&p, block->end);
    }
}
