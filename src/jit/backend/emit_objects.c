/* The fast paths of allocation, locking and interface dispatch. */
#include "jit/backend/instructions.h"

#define LONGEST_INLINE_ARRAY (1 << 20)

static SlowPath *runtime_path(Emitter *e, const Node *node, RuntimeCall call) {
    SlowPath *path = slow_path(e, node, emit_runtime_call);
    path->call = call;
    if (!runtime_call_is_quiet(call)) path->safepoint = describe_call(e, node);
    return path;
}

static void store_word(Emitter *e, Operand to, const Node *value) {
    if (register_of(e, value) != NO_REGISTER) return asm_store(e->a, DWORD, to, register_of(e, value));
    apply_constant(e, DWORD, X_STORE, to, value);
}

static bool has_fixed_size(const Node *node) {
    return node->op == IR_NEW ||
           (is_constant(node->inputs[1]) && (uint64_t)node->inputs[1]->bits <= LONGEST_INLINE_ARRAY);
}

/* A negative length is a huge size here, and so takes the slow path. */
static void emit_allocation(Emitter *e, Node *node) {
    Assembler *a = e->a;
    Node *length = node->op == IR_NEW_ARRAY ? node->inputs[1] : NULL;
    Register result = result_of(e);
    SlowPath *path = runtime_path(e, node, length ? RUNTIME_NEW_ARRAY : RUNTIME_NEW_OBJECT);
    int shift = (int)node->bits;
    asm_load(a, QWORD, result, THREAD_FIELD(tlab.top));
    if (has_fixed_size(node)) {
        size_t bytes = length ? array_bytes(shift, (int32_t)length->bits)
                              : ((Class *)node_address(node->inputs[0]))->instance_bytes;
        asm_op(a, QWORD, X_LEA, SCRATCH, at(result, (int32_t)bytes));
    } else {
        asm_op(a, QWORD, X_LEA, SCRATCH,
               at_indexed(result, register_of(e, length), shift, array_base(shift) + (int32_t)OBJECT_ALIGNMENT - 1));
        asm_immediate(a, QWORD, X_AND, in_register(SCRATCH), -(int32_t)OBJECT_ALIGNMENT);
    }
    asm_op(a, QWORD, X_CMP, SCRATCH, THREAD_FIELD(tlab.end));
    asm_jump(a, CC_A, path->entry);
    asm_store(a, QWORD, THREAD_FIELD(tlab.top), SCRATCH);
    store_word(e, at(result, offsetof(Object, header)), node->inputs[0]);
    if (length) store_word(e, at(result, ARRAY_LENGTH_OFFSET), length);
    if (node->type == TYPE_REF) emit_encode(a, result, result);
    asm_bind(a, &path->exit);
}

static Operand top_lock(size_t field) { return at(SECOND_SCRATCH, (int32_t)field - (int32_t)sizeof(HeldLock)); }

/* The last input is the object's address, if it has been decoded. */
static Operand header_to_lock(const Emitter *e, const Node *node) {
    return at_object(e, node->inputs[node->input_count - 1], offsetof(Object, header));
}

static void emit_monitor_enter(Emitter *e, Node *node) {
    Assembler *a = e->a;
    Register object = register_of(e, node->inputs[0]);
    SlowPath *path = runtime_path(e, node, RUNTIME_MONITOR_ENTER);
    asm_load(a, QWORD, SECOND_SCRATCH, THREAD_FIELD(locks_top));
    asm_op(a, QWORD, X_CMP, SECOND_SCRATCH, THREAD_FIELD(locks_end));
    asm_jump(a, CC_E, path->entry);
    asm_load_constant(a, SCRATCH, true);
    asm_op(a, DWORD, X_CMP, object, top_lock(offsetof(HeldLock, object)));
    uint32_t is_recursive = asm_skip(a, CC_E);
    asm_load_constant(a, SCRATCH, false);
    emit_set_lock_bit(a, header_to_lock(e, node), path->entry);
    asm_land(a, is_recursive);
    asm_immediate(a, QWORD, X_ADD, in_register(SECOND_SCRATCH), sizeof(HeldLock));
    asm_store(a, DWORD, top_lock(offsetof(HeldLock, object)), object);
    asm_store(a, DWORD, top_lock(offsetof(HeldLock, is_recursive)), SCRATCH); /* And is_indexed. */
    asm_store(a, QWORD, THREAD_FIELD(locks_top), SECOND_SCRATCH);
    asm_bind(a, &path->exit);
}

static void emit_monitor_exit(Emitter *e, Node *node) {
    Assembler *a = e->a;
    Register object = register_of(e, node->inputs[0]);
    Operand header = header_to_lock(e, node);
    SlowPath *path = runtime_path(e, node, RUNTIME_MONITOR_EXIT);
    path->failure = trap_label(e, node);
    asm_load(a, QWORD, SECOND_SCRATCH, THREAD_FIELD(locks_top));
    asm_op(a, DWORD, X_CMP, object, top_lock(offsetof(HeldLock, object)));
    asm_jump(a, CC_NE, path->entry);
    uint32_t is_recursive = asm_skip_if_zero(a, BYTE, top_lock(offsetof(HeldLock, is_recursive)), false);
    emit_clear_lock_bit(a, header, path->entry);
    asm_land(a, is_recursive);
    asm_immediate(a, QWORD, X_SUB, THREAD_FIELD(locks_top), sizeof(HeldLock));
    asm_bind(a, &path->exit);
}

static void search_on(Emitter *e, SlowPath *path) {
    try_next_secondary(e, &path->exit);
    asm_jump(e->a, CC_ALWAYS, path->failure);
}

static void emit_find_method(Emitter *e, Node *node) {
    Register result = result_of(e);
    SlowPath *path = slow_path(e, node, search_on);
    path->failure = trap_label(e, node);
    expect_fault(e, node);
    load_class(e, SCRATCH, node->inputs[0]);
    find_secondary(e, node->method->holder, &path->exit);
    asm_jump(e->a, CC_NE, path->entry);
    asm_load(e->a, DWORD, SCRATCH, at(SCRATCH, offsetof(Secondary, methods)));
    asm_load(e->a, DWORD, result, at(SCRATCH, node->method->table_index * (int32_t)sizeof(Method *)));
}

void select_objects(Selector *s, Node *node) {
    bool allocates = node->op == IR_NEW || node->op == IR_NEW_ARRAY;
    if (!allocates || !is_constant(node->inputs[0])) need(s, node->inputs[0], IN_REGISTER);
    if (allocates ? !has_fixed_size(node) : node->input_count > 1) need(s, node->inputs[1], IN_REGISTER);
    if (node->op == IR_MONITOR_EXIT) need_runtime(s);
    need_result(s, allocates ? RESULT_APART : node->op == IR_FIND_METHOD ? RESULT_LAST : NO_RESULT);
}

void emit_objects(Emitter *e, Node *node) {
    switch (node->op) {
    case IR_MONITOR_ENTER: return emit_monitor_enter(e, node);
    case IR_MONITOR_EXIT: return emit_monitor_exit(e, node);
    case IR_FIND_METHOD: return emit_find_method(e, node);
    default: return emit_allocation(e, node);
    }
}
