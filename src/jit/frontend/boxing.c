/* Calls of Integer.valueOf and its kin, which become BOX nodes: see passes/boxes.h. */
#include "jit/frontend/builder.h"
#include "jit/passes/boxes.h"
#include "model/bindings.h"

#include <string.h>

static const struct {
    const char *holder, *descriptor;
} boxings[] = {
    {"java/lang/Character", "(C)Ljava/lang/Character;"},
    {"java/lang/Short", "(S)Ljava/lang/Short;"},
    {"java/lang/Integer", "(I)Ljava/lang/Integer;"},
    {"java/lang/Long", "(J)Ljava/lang/Long;"},
};

static bool is_boxing(const Method *method) {
    if (method->name != SYMBOL("valueOf") || !query_is_boot_class(method->holder) || method->is_rewritten) return false;
    for (size_t i = 0; i < COUNT_OF(boxings); i++)
        if (!strcmp(method->holder->name->text, boxings[i].holder))
            return !strcmp(method->descriptor->text, boxings[i].descriptor);
    return false;
}

/* The one array that the method reads. NULL if it has not done so yet. */
MAY_GC static Node *cache_of(Builder *b, MethodBody *body) {
    query_use_body(b->c, body);
    for (int bci = 0; bci < body->bytecode->length;) {
        Instruction read = instruction_decode(body->bytecode, bci);
        bci = read.next;
        if (read.opcode != OP_getstatic || !query_is_linked(b->c, body, &read)) continue;
        const Field *field = query_linked_field(b->c, body, &read);
        if (field->descriptor->text[0] == '[') return constant_field(b->c, constant_mirror(b->c, field->holder), field);
    }
    return NULL;
}

bool build_boxing(Builder *b, Call call) {
    const Method *method = call.method;
    MethodBody *body = is_optimizing(b) && is_boxing(method) ? hint_body(method) : NULL;
    Node *cache = body && !query_agents_read_locals() ? cache_of(b, body) : NULL;
    Node *length = cache ? constant_length(b->c, cache) : NULL;
    if (!length) return false;
    assume_version(b->c, method->holder);
    char letter = method->descriptor->text[1];
    Node *box = NODE(b->g, IR_BOX, TYPE_REF, constant_class(b->g, method->holder), narrow(b, letter, call.args[0]),
                     cache, length);
    box->access = field_access(bound_field(method->holder, Boolean_value + primitive_order(letter)));
    leave_to(b, call.results, add_allocation(b, box));
    return true;
}

Node *unboxed(Node *object, const Field *field) {
    const Node *box = node_origin(object);
    return box->op == IR_BOX && box->access.field == field ? box->inputs[BOX_VALUE] : NULL;
}
