/* Loads, stores and atomic updates, with the write barriers of heap/barrier.h. A store of a reference has two.
 * Before it, the SATB barrier (snapshot at the beginning) hands the old value to the collector if marking is under
 * way. After it, the card mark tells the next minor collection where to look for references to young objects. */
#include "classfile/descriptor.h"
#include "heap/barrier.h"
#include "jit/x64/emitter.h"
#include "jit/x64/vector_instructions.h"

typedef struct {
    Register base, index; /* The index may be NO_REGISTER. */
} AddressParts;

static AddressParts prepare_address(Emitter *e, Node *node) {
    Node *base = node->inputs[0], *index = node->inputs[1];
    Register base_register = base->op == IR_THREAD ? THREAD_REGISTER : use(e, base);
    return (AddressParts){base_register, is_constant_equal(index, 0) ? NO_REGISTER : use(e, index)};
}

/* The operand may use `scratch`. */
static Operand address_in(Emitter *e, const Node *node, AddressParts parts, Register scratch) {
    Access access = node->access;
    if (access.base_kind == BASE_ADDRESS) return at_indexed(parts.base, parts.index, access.shift, access.offset);
    if (parts.index == NO_REGISTER) return at_object(parts.base, access.offset);
    if (!access.shift) return at_indexed(parts.index, parts.base, REF_SHIFT, access.offset);
    asm_op(e->a, QWORD, X_LEA, scratch, at_indexed(parts.index, parts.base, REF_SHIFT - access.shift, 0));
    return at_indexed(NO_REGISTER, scratch, access.shift, access.offset);
}

static void keep_alive(Emitter *e, SlowPath *path) {
    if (path->result == NO_REGISTER)
        asm_load(e->a, DWORD, RAX, address_in(e, path->node, (AddressParts){path->first, path->second}, RAX));
    else
        asm_load(e->a, DWORD, RAX, in_register(path->result));
    asm_call_to(e->a, stubs.runtime[RUNTIME_KEEP_ALIVE]);
    asm_jump(e->a, CC_ALWAYS, &path->exit);
}

/* For the reference in `loaded` or, if that is NO_REGISTER, for the one that the slot holds. */
static void emit_satb_barrier(Emitter *e, const Node *node, AddressParts parts, Register loaded) {
    if (!barrier_has_satb) return;
    SlowPath *path = slow_path(e, node, keep_alive);
    path->first = parts.base;
    path->second = parts.index;
    path->result = loaded;
    if (!card_table_is_near()) asm_load(e->a, QWORD, RAX, THREAD_FIELD(card_table));
    Operand card = card_table_is_near() ? at_address(&card_table[SATB_CARD]) : at(RAX, SATB_CARD);
    asm_immediate(e->a, BYTE, X_CMP, card, 0);
    asm_jump(e->a, CC_NE, path->entry);
    asm_bind(e->a, &path->exit);
}

static void emit_card_mark(Emitter *e, Operand slot) {
    asm_op(e->a, QWORD, X_LEA, RAX, slot);
    asm_shift(e->a, QWORD, SHIFT_SHR, RAX, CARD_SHIFT);
    if (!card_table_is_near()) asm_op(e->a, QWORD, X_ADD, RAX, THREAD_FIELD(card_table));
    asm_immediate(e->a, BYTE, X_STORE, at(RAX, card_table_is_near() ? (int32_t)(intptr_t)card_table : 0), CARD_DIRTY);
}

static void emit_load(Emitter *e, Node *node) {
    AddressParts parts = prepare_address(e, node);
    Register result = define(e, node);
    Operand address =
        node->access.base_kind == BASE_CLASS ? at(RAX, node->access.offset) : address_in(e, node, parts, RAX);
    expect_fault(e, node);
    if (node->access.base_kind == BASE_CLASS) load_class(e, RAX, parts.base);
    switch (node->access.letter) {
    case 'Z':
    case 'B': return asm_op(e->a, DWORD, X_MOVSX8, result, address);
    case 'C': return asm_op(e->a, DWORD, X_MOVZX16, result, address);
    case 'S': return asm_op(e->a, DWORD, X_MOVSX16, result, address);
    default: asm_load(e->a, width_of(node), result, address);
    }
    if (node->is_weak) emit_satb_barrier(e, node, parts, result);
}

static void emit_store(Emitter *e, Node *node) {
    Node *value = node->inputs[2];
    Width width = (Width)type_shift(node->access.letter);
    bool is_direct = is_constant(value) && (width < QWORD || fits_int32(value->bits));
    bool has_barriers = node->access.letter == 'L' && node->access.base_kind != BASE_ADDRESS && !node->skips_barrier;
    AddressParts parts = prepare_address(e, node);
    Register source = is_direct ? NO_REGISTER : use(e, value);
    if (has_barriers && barrier_has_satb && node->checks_null) {
        expect_fault(e, node);
        asm_op(e->a, DWORD, X_TEST, RAX, at_object(parts.base, 0));
    }
    if (has_barriers) emit_satb_barrier(e, node, parts, NO_REGISTER);
    Operand address = address_in(e, node, parts, RAX);
    expect_fault(e, node);
    if (is_direct) return asm_immediate(e->a, width, X_STORE, address, (int32_t)value->bits);
    asm_store(e->a, width, address, source);
    if (has_barriers) emit_card_mark(e, address);
}

static void emit_vector_access(Emitter *e, Node *node) {
    AddressParts parts = prepare_address(e, node);
    Register mask = vector_access_mask(node) ? use(e, vector_access_mask(node)) : NO_REGISTER;
    Register value = node->op == IR_VECTOR_STORE ? use(e, node->inputs[2]) : define(e, node);
    Operand address = address_in(e, node, parts, RAX);
    encode_vector_access_mask(e->a, node, mask);
    expect_fault(e, node);
    encode_vector_access(e->a, node, address, value, mask);
}

static void emit_atomic(Emitter *e, Node *node) {
    Width width = width_of(node);
    AddressParts parts = prepare_address(e, node);
    Register value = node->op == IR_COMPARE_EXCHANGE ? use(e, node->inputs[2]) : RAX, result = define_apart(e, node);
    Operand address = address_in(e, node, parts, R11);
    load_value(e, RAX, node->inputs[node->op == IR_COMPARE_EXCHANGE ? 3 : 2]);
    expect_fault(e, node);
    if (node->op != IR_EXCHANGE) asm_lock(e->a);
    asm_op(e->a, width,
           node->op == IR_EXCHANGE    ? X_XCHG
           : node->op == IR_FETCH_ADD ? X_XADD
                                      : X_CMPXCHG,
           value, address);
    asm_load(e->a, width, result, in_register(RAX));
    if (node->type != TYPE_REF) return;
    emit_card_mark(e, address);
    emit_satb_barrier(e, node, parts, result);
}

static void emit_fence(Emitter *e, Fence fence) {
    if (fence == FENCE_PAUSE) asm_pause(e->a);
    if (fence != FENCE_FULL) return;
    asm_lock(e->a);
    asm_immediate(e->a, DWORD, X_ADD, at(RSP, -64), 0);
}

void emit_memory(Emitter *e, Node *node) {
    switch (node->op) {
    case IR_LOAD: return emit_load(e, node);
    case IR_STORE: return emit_store(e, node);
    case IR_FENCE: return emit_fence(e, (Fence)node->bits);
    case IR_VECTOR_LOAD:
    case IR_VECTOR_STORE: return emit_vector_access(e, node);
    case IR_ADDRESS_OF: {
        Register object = use(e, node->inputs[0]);
        return asm_op(e->a, QWORD, X_LEA, define(e, node), at_object(object, 0));
    }
    case IR_LENGTH:
    case IR_CLASS_OF: {
        Register object = use(e, node->inputs[0]), result = define(e, node);
        expect_fault(e, node);
        return node->op == IR_LENGTH ? asm_load(e->a, DWORD, result, at_object(object, ARRAY_LENGTH_OFFSET))
                                     : load_class(e, result, object);
    }
    default: return emit_atomic(e, node);
    }
}
