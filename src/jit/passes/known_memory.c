#include "jit/passes/known_memory.h"

#include "classfile/descriptor.h"
#include "jit/fold.h"
#include "jit/passes/loops.h"

#include <string.h>

#define MOST_LOOP_STORES 32 /* Further ones count by their aliases alone. */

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

bool accesses_have_same_form(const Node *a, const Node *b) { return has_same_form(&a->access, &b->access); }

bool accesses_are_to_same_place(const Node *a, const Node *b) {
    return accesses_have_same_form(a, b) && node_same_value(a->inputs[0], b->inputs[0]) &&
           node_same_value(a->inputs[1], b->inputs[1]);
}

Node *memory_value(const KnownMemory *memory, const Node *load) {
    for (uint32_t i = memory->count; i--;) {
        Node *known = memory->accesses[i];
        if (accesses_are_to_same_place(known, load))
            return node_current(known->op == IR_STORE ? known->inputs[2] : known);
    }
    return NULL;
}

static bool is_new(const Node *object) { return object->op == IR_NEW || object->op == IR_NEW_ARRAY; }

/* Whether `other` had its value before `object` was allocated. */
static bool is_newer(const Node *object, const Node *other) {
    if (!is_new(object)) return false;
    if (is_new(other) || other->op == IR_PARAMETER || other->op == IR_OBJECT) return true;
    return other->block && other->block != object->block && block_dominates(other->block, object->block);
}

static bool are_distinct(Node *a, Node *b) {
    const Node *x = node_origin(a), *y = node_origin(b);
    if (x == y) return false;
    if (is_newer(x, y) || is_newer(y, x)) return true;
    return x->type == TYPE_REF && y->type == TYPE_REF &&
           test_outcome_for((Test){TEST_EQ, false, a, b}, a->stamp, b->stamp) == OUTCOME_FALSE;
}

static bool differ_by_constant(Node *a, Node *b) {
    int64_t a_addend, b_addend;
    const Node *x = without_addend(a, &a_addend), *y = without_addend(b, &b_addend);
    return x == y && a_addend != b_addend;
}

bool accesses_may_overlap(const Node *a, const Node *b) {
    if (a->access.alias != b->access.alias) return false;
    if (a->access.alias >= FIRST_FIELD_ALIAS && a->access.offset != b->access.offset) return false;
    if (a->access.field && b->access.field && a->access.field != b->access.field) return false;
    if (are_distinct(node_current(a->inputs[0]), node_current(b->inputs[0]))) return false;
    return !(access_is_to_element(a) && access_is_to_element(b) && differ_by_constant(a->inputs[1], b->inputs[1]));
}

static bool is_among(const Node *access, uint64_t aliases) {
    uint8_t alias = access->access.alias;
    return alias == ALIAS_UNKNOWN || (alias != ALIAS_IMMUTABLE && aliases >> alias & 1);
}

static bool is_plain_store(const Node *node) { return node->op == IR_STORE && node->access.alias < ALIAS_COUNT; }

bool node_may_write(const Node *node, const Node *access) {
    return is_among(access, node_writes(node)) && (!is_plain_store(node) || accesses_may_overlap(access, node));
}

void memory_apply(KnownMemory *memory, Node *node) {
    uint64_t writes = node_writes(node);
    if (writes) RETAIN_IF(memory, known, !(is_among(known, writes) && node_may_write(node, known)));
    bool is_remembered = (node->op == IR_LOAD || node->op == IR_STORE) && node->access.alias != ALIAS_UNKNOWN &&
                         node->access.alias != ALIAS_OFF_HEAP;
    if (!is_remembered) return;
    if (memory->count == MOST_KNOWN_ACCESSES)
        memmove(memory->accesses, memory->accesses + 1, --memory->count * sizeof(Node *));
    memory->accesses[memory->count++] = node;
}

static size_t bytes_in_use(const KnownMemory *memory) {
    return offsetof(KnownMemory, accesses) + memory->count * sizeof(Node *);
}

const KnownMemory *memory_save(Graph *g, const KnownMemory *memory) {
    return arena_copy(g->arena, memory, bytes_in_use(memory));
}

static bool has(const KnownMemory *memory, const Node *access) {
    for (uint32_t i = 0; i < memory->count; i++)
        if (memory->accesses[i] == access) return true;
    return false;
}

void memory_merge(KnownMemory *memory, const Block *block, const KnownMemory *const *after) {
    memory->count = 0;
    FOR_EACH (predecessor, block->predecessors) {
        const KnownMemory *other = after[predecessor->number];
        if (!other && block_is_header(block)) break;
        if (!predecessor_index && other)
            memcpy(memory, other, bytes_in_use(other));
        else
            RETAIN_IF(memory, known, other && has(other, known));
    }
}

LoopWrites loop_writes(Graph *g, const Loop *loop) {
    LoopWrites writes = {0};
    FOR_EACH (block, loop->blocks) {
        FOR_EACH (node, block->nodes) {
            if (is_plain_store(node) && writes.stores.count < MOST_LOOP_STORES)
                VECTOR_PUSH_IN(g->arena, &writes.stores, node);
            else
                writes.other_aliases |= node_writes(node);
        }
        if (writes.other_aliases == UINT64_MAX) break;
    }
    return writes;
}

bool loop_may_write(const LoopWrites *writes, const Node *access) {
    if (is_among(access, writes->other_aliases)) return true;
    FOR_EACH (store, writes->stores)
        if (accesses_may_overlap(access, store)) return true;
    return false;
}

void memory_forget(KnownMemory *memory, const LoopWrites *writes) {
    RETAIN_IF(memory, known, !loop_may_write(writes, known));
}

bool access_is_to_element(const Node *node) {
    const Access *access = &node->access;
    if (access->alias >= ARRAY_ALIASES || node->state || node->inputs[1]->type != TYPE_INT) return false;
    Access plain = element_access(access->letter);
    return has_same_form(access, &plain);
}

bool is_element_of_known_array(const Node *access) {
    const Node *array = access->inputs[0];
    return access_is_to_element(access) && is_known_array(array) &&
           access->access.alias == alias_of_elements(element_letter(array));
}

bool load_is_safe_anywhere(const Node *load) {
    const Node *base = load->inputs[0];
    const Field *field = load->access.field;
    if (load->state) return false;
    if (load->access.base_kind == BASE_ADDRESS) return base->op == IR_THREAD;
    if (load->access.base_kind == BASE_CLASS)
        return is_known_array(base) && load->access.offset == offsetof(Class, component);
    if (field && field->access & ACC_STATIC) return load->is_initialized_static;
    return field && base->stamp.non_null && base->stamp.type && class_is_subtype(base->stamp.type, field->holder);
}
