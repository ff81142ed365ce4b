/* Which group each node belongs to; and the prologue, polls, branches and returns. */
#include "arch/calls.h"
#include "jit/backend/instructions.h"
#include "jit/history.h"

/* A smaller frame is far smaller than the zone below the stack's limit. */
#define LARGE_FRAME_BYTES (4 * KB)

typedef enum { ARITHMETIC, MEMORY, OBJECTS } Group;

static Group group_of(const Node *node) {
    switch (node->op) {
    case IR_FENCE: return MEMORY;
    case IR_FIND_METHOD:
    case IR_NEW:
    case IR_NEW_ARRAY:
    case IR_MONITOR_ENTER:
    case IR_MONITOR_EXIT: return OBJECTS;
    default: return node_is_access(node) ? MEMORY : ARITHMETIC;
    }
}

void target_select(Selector *s, Node *node) {
    switch (node->op) {
    case IR_THREAD:
    case IR_EXCEPTION: return need_result(s, RESULT_LAST);
    case IR_LENGTH:
    case IR_CLASS_OF:
    case IR_DECODE:
    case IR_ENCODE: need(s, node->inputs[0], IN_REGISTER); return need_result(s, RESULT_LAST);
    case IR_BARRIER: return select_barrier(s, node);
    case IR_SELECT: return select_conditional_move(s, node);
    case IR_GUARD:
    case IR_IF: return select_test(s, node);
    case IR_CALL_VM: clobber(s, ALLOCATABLE); return need_result(s, node->type ? RESULT_APART : NO_RESULT);
    case IR_VECTOR:
        for (uint32_t i = 0; i < node->input_count; i++) need(s, node->inputs[i], IN_REGISTER);
        return need_result(s, RESULT_LAST);
    case IR_COUNT_RECEIVER:
    case IR_SWITCH: return need(s, node->inputs[0], IN_REGISTER);
    case IR_RETURN:
        if (node->input_count) fold_load(s, node->inputs[0]);
        return;
    case IR_POLL:
    case IR_KEEP_ALIVE:
    case IR_COUNT: return;
    default:
        if (op_has(node->op, ENDS)) return;
        if (group_of(node) == MEMORY) return select_memory(s, node);
        return group_of(node) == OBJECTS ? select_objects(s, node) : select_arithmetic(s, node);
    }
}

/* Both checks come before the frame exists, so that the engine can treat them as a call that has not begun. */
void target_emit_prologue(Emitter *e) {
    const CompileTask *task = &e->c->task;
    bool is_large = e->frame_bytes >= LARGE_FRAME_BYTES;
    e->a->uses_vex = e->ir->widest_value > 16;
    bool counts = task->osr_bci == NO_OSR && task->has_countdown;
    bool polls = task->osr_bci == NO_OSR && (e->ir->makes_calls || is_large);
    if (task->mode == MODE_OPTIMIZED && task->osr_bci == NO_OSR) prepare_for_forwarding(e, counts || polls);
    if (counts) {
        asm_immediate(e->a, DWORD, X_SUB, at_address(&history_of(task->body)->countdown[task->mode]), CALL_WEIGHT);
        asm_jump_to(e->a, CC_S, arch_interpreter_stub);
    }
    if (polls) {
        if (is_large) asm_op(e->a, QWORD, X_LEA, SECOND_SCRATCH, at(STACK_POINTER, -(int32_t)e->frame_bytes));
        asm_op(e->a, QWORD, X_CMP, is_large ? SECOND_SCRATCH : STACK_POINTER, THREAD_FIELD(poll_limit));
        asm_jump_to(e->a, CC_B, arch_interpreter_stub);
    }
    if (e->frame_bytes) asm_enter(e->a, (int32_t)e->frame_bytes);
}

static void leave_frame(Emitter *e) {
    leave_vector_mode(e);
    if (e->frame_bytes) asm_leave(e->a);
}

void target_jump(Emitter *e, Label *label) { asm_jump(e->a, CC_ALWAYS, label); }

void target_emit_poll(Emitter *e, const Node *poll, BlockLabels *header) {
    if (poll->bits) {
        asm_immediate(e->a, DWORD, X_SUB, at_address(meta_pointer((MetaRef)poll->bits)), 1);
        asm_jump(e->a, CC_S, &header->hot);
    }
    asm_op(e->a, QWORD, X_CMP, STACK_POINTER, THREAD_FIELD(poll_limit));
    asm_jump(e->a, CC_AE, &header->start);
    asm_jump(e->a, CC_ALWAYS, &header->poll);
}

/* The back edges test, and jump to these paths. */
static void emit_poll_paths(Emitter *e, const Node *node) {
    BlockLabels *labels = &e->labels[e->block->number];
    PendingSafepoint safepoint = describe_call(e, node);
    for (int is_counter = 0; is_counter <= (node->bits != 0); is_counter++) {
        SlowPath *path = slow_path(e, node, emit_runtime_call);
        path->entry = is_counter ? &labels->hot : &labels->poll;
        path->call = is_counter ? RUNTIME_LOOP_IS_HOT : RUNTIME_POLL;
        path->safepoint = safepoint;
        asm_bind(e->a, &path->exit);
    }
}

/* If neither side comes next, the likelier one takes the first jump. */
static void emit_branch(Emitter *e, const Node *node) {
    const Block *yes = e->block->successors.items[0], *no = e->block->successors.items[1];
    bool outcome = !comes_next(e, yes) && (comes_next(e, no) || yes->frequency >= no->frequency);
    emit_test(e, node, outcome, label_of(e, outcome ? yes : no));
    jump_to(e, outcome ? no : yes);
}

void target_emit(Emitter *e, Node *node) {
    Assembler *a = e->a;
    switch (node->op) {
    case IR_THREAD: return asm_load(a, QWORD, result_of(e), in_register(THREAD_REGISTER));
    case IR_BARRIER: return emit_barrier(e, node);
    case IR_SELECT: return emit_conditional_move(e, node);
    case IR_GUARD: return emit_test(e, node, false, trap_label(e, node));
    case IR_POLL: return emit_poll_paths(e, node);
    case IR_CALL:
    case IR_CALL_VM:
    case IR_CALL_LEAF: return emit_call(e, node);
    case IR_VECTOR: return emit_vector_operation(e, node);
    case IR_EXCEPTION:
        asm_load(a, DWORD, result_of(e), THREAD_FIELD(exception));
        return asm_immediate(a, DWORD, X_STORE, THREAD_FIELD(exception), 0);
    case IR_KEEP_ALIVE: return;
    case IR_DECODE:
        return emit_decode(e->a, result_of(e), register_of(e, node->inputs[0]),
                           node->tests_non_null ? NULL_FAULTS : NULL_STAYS);
    case IR_ENCODE: return emit_encode(e->a, result_of(e), register_of(e, node->inputs[0]));
    case IR_LENGTH: expect_fault(e, node); return asm_load(e->a, DWORD, result_of(e), address_of(e, node, SCRATCH));
    case IR_CLASS_OF: expect_fault(e, node); return load_class(e, result_of(e), node->inputs[0]);
    case IR_COUNT: return asm_immediate(a, DWORD, X_ADD, at_address(meta_pointer((MetaRef)node->bits)), 1);
    case IR_COUNT_RECEIVER:
        load_class(e, SCRATCH, node->inputs[0]);
        asm_load_constant(a, SECOND_SCRATCH, node->bits);
        return asm_call_to(a, stubs.count_receiver);
    case IR_IF: return emit_branch(e, node);
    case IR_SWITCH: return emit_switch(e, node);
    case IR_CATCH: return jump_to(e, e->block->successors.items[0]);
    case IR_RETURN:
        if (node->input_count)
            load_value(e, type_is_float(node->inputs[0]->type) ? FIRST_FLOAT_REGISTER : SCRATCH, node->inputs[0]);
        leave_frame(e);
        return asm_return(a);
    case IR_UNWIND:
        load_value(e, SCRATCH, node->inputs[0]);
        asm_store(a, DWORD, THREAD_FIELD(exception), SCRATCH);
        leave_frame(e);
        return asm_jump_to(a, CC_ALWAYS, stubs.unwind);
    case IR_TRAP: return emit_trap(e, node);
    case IR_DEAD_END: return asm_breakpoint(a);
    default:
        if (group_of(node) == MEMORY) return emit_memory(e, node);
        return group_of(node) == OBJECTS ? emit_objects(e, node) : emit_arithmetic(e, node);
    }
}
