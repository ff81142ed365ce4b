/* Loads, stores, atomic updates and fences. The processor keeps every MemoryOrder but that of a store and a later load,
 * and a fence follows where that matters. */
#include "classfile/descriptor.h"
#include "jit/backend/instructions.h"
#include "jit/x64/vector_instructions.h"

static void emit_load(Emitter *e, Node *node) {
    Register result = result_of(e);
    bool is_of_class = node->access.base_kind == BASE_CLASS;
    Operand address = is_of_class ? at(RAX, node->access.offset) : address_of(e, node, RAX);
    expect_fault(e, node);
    if (is_of_class) load_class(e, RAX, node->inputs[0]);
    switch (node->access.letter) {
    case 'Z':
    case 'B': return asm_op(e->a, DWORD, X_MOVSX8, result, address);
    case 'C': return asm_op(e->a, DWORD, X_MOVZX16, result, address);
    case 'S': return asm_op(e->a, DWORD, X_MOVSX16, result, address);
    default: asm_load(e->a, width_of(node), result, address);
    }
}

static bool is_stored_directly(const Node *store) {
    const Node *value = store->inputs[2];
    return is_constant(value) && (type_shift(store->access.letter) < QWORD || fits_int32(value->bits));
}

static bool is_same_address(const Node *a, const Node *b) {
    return a->inputs[0] == b->inputs[0] && node_same_value(a->inputs[1], b->inputs[1]) &&
           a->access.offset == b->access.offset && a->access.shift == b->access.shift &&
           a->access.letter == b->access.letter && a->access.base_kind == b->access.base_kind;
}

/* x.f += y is one instruction. */
static bool fold_update(Selector *s, const Node *store) {
    Node *value = store->inputs[2];
    char letter = store->access.letter;
    if ((letter != 'I' && letter != 'J') || store->state || !integer_encoding(value->op)) return false;
    Node *load = value->inputs[0], *operand = value->inputs[1];
    if (load->op != IR_LOAD || load->type != value->type || !is_same_address(load, store)) return false;
    if (!can_fold(s, value) || !can_fold_through(s, value, load)) return false;
    fold_input(s, value);
    fold_input(s, load);
    if (!is_immediate(operand)) need(s, operand, IN_REGISTER);
    return true;
}

static void emit_update(Emitter *e, const Node *value, Operand address) {
    const Node *operand = value->inputs[1];
    Encoding encoding = integer_encoding(value->op);
    expect_fault(e, value->inputs[0]);
    if (is_immediate(operand)) return asm_immediate(e->a, width_of(value), encoding, address, (int32_t)operand->bits);
    asm_op(e->a, width_of(value), into_operand(encoding), register_of(e, operand), address);
}

static void emit_store(Emitter *e, Node *node) {
    Node *value = node->inputs[2];
    Width width = (Width)type_shift(node->access.letter);
    Operand address = address_of(e, node, RAX);
    if (is_folded(e, value)) return emit_update(e, value, address);
    expect_fault(e, node);
    if (is_stored_directly(node)) return apply_constant(e, width, X_STORE, address, value);
    asm_store(e->a, width, address, register_of(e, value));
}

static void emit_vector_access(Emitter *e, Node *node) {
    Register mask = vector_access_mask(node) ? register_of(e, vector_access_mask(node)) : NO_REGISTER;
    Register value = node->op == IR_VECTOR_STORE ? register_of(e, node->inputs[2]) : result_of(e);
    Operand address = address_of(e, node, RAX);
    encode_vector_access_mask(e->a, node, mask);
    expect_fault(e, node);
    encode_vector_access(e->a, node, address, value, mask);
}

static void emit_atomic(Emitter *e, Node *node) {
    Width width = width_of(node);
    Register value = node->op == IR_COMPARE_EXCHANGE ? register_of(e, node->inputs[2]) : RAX;
    load_value(e, RAX, node->inputs[node->op == IR_COMPARE_EXCHANGE ? 3 : 2]);
    Operand address = address_of(e, node, R11);
    expect_fault(e, node);
    if (node->op != IR_EXCHANGE) asm_lock(e->a);
    asm_op(e->a, width,
           node->op == IR_EXCHANGE    ? X_XCHG
           : node->op == IR_FETCH_ADD ? X_XADD
                                      : X_CMPXCHG,
           value, address);
    asm_load(e->a, width, result_of(e), in_register(RAX));
}

static void emit_fence(Emitter *e, Fence fence) {
    if (fence == FENCE_PAUSE) asm_pause(e->a);
    if (fence != FENCE_FULL && fence != FENCE_AFTER_STORE) return;
    asm_lock(e->a);
    asm_immediate(e->a, DWORD, X_ADD, at(RSP, -64), 0);
}

void select_memory(Selector *s, Node *node) {
    if (node->op == IR_FENCE) return;
    select_address(s, node);
    switch (node->op) {
    case IR_STORE:
        if (!is_stored_directly(node) && !fold_update(s, node)) need(s, node->inputs[2], IN_REGISTER);
        return;
    case IR_VECTOR_LOAD:
    case IR_VECTOR_STORE:
        for (uint32_t i = 2; i < node->input_count; i++) need(s, node->inputs[i], IN_REGISTER);
        return need_result(s, node->type ? RESULT_LAST : NO_RESULT);
    case IR_COMPARE_EXCHANGE:
    case IR_EXCHANGE:
    case IR_FETCH_ADD:
        if (node->op == IR_COMPARE_EXCHANGE) need(s, node->inputs[2], IN_REGISTER);
        return need_result(s, RESULT_APART);
    default: return need_result(s, RESULT_LAST);
    }
}

void emit_memory(Emitter *e, Node *node) {
    switch (node->op) {
    case IR_LOAD: return emit_load(e, node);
    case IR_STORE: return emit_store(e, node);
    case IR_FENCE: return emit_fence(e, (Fence)node->bits);
    case IR_VECTOR_LOAD:
    case IR_VECTOR_STORE: return emit_vector_access(e, node);
    default: return emit_atomic(e, node);
    }
}
