#include "jit/passes/known_memory.h"

#include <string.h>

#define RETAIN_IF(memory, access, condition)                    \
    do {                                                        \
        uint32_t kept = 0;                                      \
        for (uint32_t i = 0; i < (memory)->count; i++) {        \
            Node *access = (memory)->accesses[i];               \
            if (condition) (memory)->accesses[kept++] = access; \
        }                                                       \
        (memory)->count = kept;                                 \
    } while (0)

static bool has_same_form(const Access *a, const Access *b) {
    return a->offset == b->offset && a->alias == b->alias && a->letter == b->letter && a->shift == b->shift &&
           a->base_kind == b->base_kind;
}

Node *memory_value(const KnownMemory *memory, const Node *load) {
    for (uint32_t i = memory->count; i--;) {
        Node *known = memory->accesses[i];
        if (has_same_form(&known->access, &load->access) && node_same_value(known->inputs[0], load->inputs[0]) &&
            node_same_value(known->inputs[1], load->inputs[1]))
            return node_current(known->op == IR_STORE ? known->inputs[2] : known);
    }
    return NULL;
}

static bool is_new(const Node *object) { return object->op == IR_NEW || object->op == IR_NEW_ARRAY; }
static bool is_old(const Node *object) { return object->op == IR_PARAMETER || object->op == IR_OBJECT; }

static bool may_overlap(const Node *a, const Node *b) {
    if (a->access.alias != b->access.alias) return false;
    if (a->access.alias >= ARRAY_ALIASES && a->access.offset != b->access.offset) return false;
    const Node *x = node_origin(a->inputs[0]), *y = node_origin(b->inputs[0]);
    if (x != y && ((is_new(x) && (is_new(y) || is_old(y))) || (is_old(x) && is_new(y)))) return false;
    const Node *i = node_origin(a->inputs[1]), *j = node_origin(b->inputs[1]);
    bool are_elements = a->access.shift && has_same_form(&a->access, &b->access);
    return !(are_elements && is_constant(i) && is_constant(j) && i->bits != j->bits);
}

void memory_forget(KnownMemory *memory, uint64_t aliases) {
    RETAIN_IF(memory, known, known->access.alias == ALIAS_IMMUTABLE || !(aliases >> known->access.alias & 1));
}

void memory_apply(KnownMemory *memory, Node *node) {
    if ((node->op != IR_LOAD && node->op != IR_STORE) || node->access.alias == ALIAS_UNKNOWN) {
        uint64_t writes = node_writes(node);
        if (writes) memory_forget(memory, writes);
        return;
    }
    if (node->op == IR_STORE) RETAIN_IF(memory, known, !may_overlap(known, node));
    if (memory->count == MOST_KNOWN_ACCESSES)
        memmove(memory->accesses, memory->accesses + 1, --memory->count * sizeof(Node *));
    memory->accesses[memory->count++] = node;
}

static bool has(const KnownMemory *memory, const Node *access) {
    for (uint32_t i = 0; i < memory->count; i++)
        if (memory->accesses[i] == access) return true;
    return false;
}

void memory_intersect(KnownMemory *memory, const KnownMemory *other) { RETAIN_IF(memory, known, has(other, known)); }
