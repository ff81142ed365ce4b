/* Loads, stores, atomic updates, locks and fences.
 *
 * An access with a MemoryOrder is an ldar or an stlr. A processor keeps even an stlr and a later ldar in order, but
 * qemu on x86-64 does not. So a volatile store keeps its fence for as long as that is where this code is tested. */
#include "classfile/descriptor.h"
#include "jit/aarch64/unsigned_loads.h"
#include "jit/queries/machine.h"

static Width width_in_memory(const Node *node) {
    bool has_lanes = node->op == IR_VECTOR_LOAD || node->op == IR_VECTOR_STORE;
    return (Width)(type_shift(node->access.letter) + (has_lanes ? __builtin_ctz(node->access.lanes) : 0));
}

static void extend(Emitter *e, const Node *load, Operand from) {
    switch (load->access.letter) {
    case 'Z':
    case 'B': return asm_op(e->a, DWORD, X_MOVSX8, result_of(e), from);
    case 'C': return asm_op(e->a, DWORD, X_MOVZX16, result_of(e), from);
    case 'S': return asm_op(e->a, DWORD, X_MOVSX16, result_of(e), from);
    default: asm_load(e->a, width_of(load), result_of(e), from);
    }
}

/* The next instruction must be the access. One with an order has its address in a register alone. */
static Operand prepare_access(Emitter *e, const Node *node, bool is_ordered) {
    bool is_of_class = node->access.base_kind == BASE_CLASS;
    if (is_of_class) {
        expect_fault(e, node);
        load_class(e, SCRATCH, node->inputs[0]);
    }
    Operand place = is_of_class ? at(SCRATCH, node->access.offset) : address_of(e, node, SCRATCH);
    place = is_ordered ? at(a64_address(e->a, place), 0) : a64_reach(e->a, width_in_memory(node), place);
    if (!is_of_class) expect_fault(e, node);
    return place;
}

static void emit_load(Emitter *e, Node *node) {
    bool is_ordered = node->access.order != ORDER_PLAIN;
    Operand place = prepare_access(e, node, is_ordered);
    if (!is_ordered) return extend(e, node, place);
    Register bits = type_is_float(node->type) ? SCRATCH : result_of(e);
    a64_load_acquire(e->a, width_in_memory(node), bits, place.base);
    extend(e, node, in_register(bits));
}

bool fold_unsigned_load(Selector *s, const Node *masked) {
    Node *load = masked->inputs[0];
    if (masked->op != IR_AND || load->op != IR_LOAD || load->access.order != ORDER_PLAIN) return false;
    Width width = width_in_memory(load);
    if (width > WORD || !is_constant_equal(masked->inputs[1], (1 << (8 << width)) - 1) || !can_fold(s, load))
        return false;
    fold_input(s, load);
    select_address(s, load);
    return true;
}

void emit_unsigned_load(Emitter *e, const Node *load) {
    asm_op(e->a, DWORD, width_in_memory(load) == BYTE ? X_MOVZX8 : X_MOVZX16, result_of(e),
           prepare_access(e, load, false));
}

static bool stores_zero(const Node *store) { return is_constant_equal(store->inputs[2], 0); }

static void emit_store(Emitter *e, Node *node) {
    Width width = width_in_memory(node);
    Register value = stores_zero(node) ? ZERO_REGISTER : register_of(e, node->inputs[2]);
    if (node->access.order == ORDER_PLAIN) return asm_store(e->a, width, prepare_access(e, node, false), value);
    Register bits = register_is_float(value) ? SECOND_SCRATCH : value;
    asm_load(e->a, width, bits, in_register(value));
    a64_store_release(e->a, width, bits, prepare_access(e, node, true).base);
}

static Atomic prepare_atomic(Assembler *a, Atomic atomic) {
    atomic.uses_lse = CPU_HAS(lse);
    if (atomic.uses_lse && atomic.kind == ATOMIC_COMPARE_EXCHANGE)
        asm_load(a, atomic.width, atomic.found, in_register(atomic.expected));
    return atomic;
}

static void emit_atomic(Emitter *e, Node *node) {
    Atomic atomic = {.kind = node->op == IR_FETCH_ADD ? ATOMIC_ADD : ATOMIC_EXCHANGE,
                     .width = width_of(node),
                     .value = register_of(e, node->inputs[2]),
                     .found = result_of(e)};
    if (node->op == IR_COMPARE_EXCHANGE) {
        atomic.kind = ATOMIC_COMPARE_EXCHANGE;
        atomic.expected = register_of(e, node->inputs[3]);
    }
    atomic = prepare_atomic(e->a, atomic);
    atomic.address = prepare_access(e, node, true).base;
    a64_atomic(e->a, atomic);
}

/* The lone locker needs no atomic update, unless the object is locked: it might then undo the owner's unlock. */
void emit_set_lock_bit(Assembler *a, Operand header, Label *failure) {
    ASSERT(header.index == NO_REGISTER && !header.displacement);
    Register found = VALUE_TEMPORARY, bit = ADDRESS_TEMPORARY;
    uint32_t has_company = asm_skip_if_zero(a, BYTE, THREAD_FIELD(locks_alone), true);
    a64_load_acquire(a, DWORD, found, header.base);
    _Static_assert(HEADER_LOCKED == 1, "a locked header is odd");
    uint32_t is_locked = a64_skip_if_odd(a, found);
    asm_immediate(a, DWORD, X_OR, in_register(found), HEADER_LOCKED);
    asm_store(a, DWORD, header, found);
    uint32_t is_done = asm_skip(a, CC_ALWAYS);
    asm_land(a, has_company);
    asm_land(a, is_locked);
    asm_immediate(a, DWORD, X_SUB, THREAD_FIELD(atomic_locks_left), 1);
    asm_jump(a, CC_L, failure);
    asm_load_constant(a, bit, HEADER_LOCKED);
    a64_atomic(a, prepare_atomic(a, (Atomic){ATOMIC_OR, DWORD, header.base, bit, .found = found}));
    asm_immediate(a, DWORD, X_TEST, in_register(found), HEADER_LOCKED);
    asm_jump(a, CC_NE, failure);
    asm_land(a, is_done);
}

void emit_clear_lock_bit(Assembler *a, Operand header, Label *failure) {
    Atomic swap = {ATOMIC_COMPARE_EXCHANGE, DWORD,   a64_address(a, header),
                   SECOND_SCRATCH,          SCRATCH, .found = VALUE_TEMPORARY};
    asm_load(a, DWORD, swap.expected, header);
    a64_immediate(a, DWORD, X_AND, swap.expected, swap.expected, ~HEADER_CONTENDED); /* If it is set, the swap fails. */
    a64_immediate(a, DWORD, X_SUB, swap.value, swap.expected, HEADER_LOCKED);
    a64_atomic(a, prepare_atomic(a, swap));
    asm_op(a, DWORD, X_CMP, swap.found, in_register(swap.expected));
    asm_jump(a, CC_NE, failure);
}

static void emit_fence(Assembler *a, Fence fence) {
    switch (fence) {
    case FENCE_COMPILER: return;
    case FENCE_ACQUIRE: return asm_acquire(a);
    case FENCE_PUBLISH: return asm_publish(a);
    case FENCE_RELEASE:
    case FENCE_AFTER_STORE:
    case FENCE_FULL: return a64_fence(a, DMB_ALL);
    case FENCE_PAUSE: return a64_pause(a);
    }
}

void select_memory(Selector *s, Node *node) {
    if (node->op == IR_FENCE) return;
    select_address(s, node);
    if (node->op == IR_STORE && stores_zero(node)) return;
    for (uint32_t i = 2; i < node->input_count; i++) need(s, node->inputs[i], IN_REGISTER);
    if (node->type) need_result(s, op_has(node->op, CLOBBERS) ? RESULT_APART : RESULT_LAST);
}

void emit_memory(Emitter *e, Node *node) {
    switch (node->op) {
    case IR_LOAD: return emit_load(e, node);
    case IR_VECTOR_LOAD: return asm_load(e->a, width_in_memory(node), result_of(e), prepare_access(e, node, false));
    case IR_VECTOR_STORE:
    case IR_STORE: return emit_store(e, node);
    case IR_FENCE: return emit_fence(e->a, (Fence)node->bits);
    default: return emit_atomic(e, node);
    }
}
