/* The walk over the blocks: the prologue, jumps, branches and returns. */
#include "arch/calls.h"
#include "jit/history.h"
#include "jit/x64/emitter.h"

#include <string.h>

#define LOOP_ALIGNMENT 16
/* With fewer values than this, a frame is far smaller than the zone below the stack's limit. */
#define LARGE_FRAME_VALUES 1500

/* The fields of the prologue that wait for the frame's size. */
typedef struct {
    uint32_t check, reserve;
} FrameSizeFields;

/* Both checks come before the frame exists, so that the engine can treat them as a call that has not begun. */
static FrameSizeFields emit_prologue(Emitter *e) {
    const CompileTask *task = &e->c->task;
    FrameSizeFields fields = {0};
    bool is_large = e->g->node_count > LARGE_FRAME_VALUES;
    if (task->osr_bci == NO_OSR && task->has_countdown) {
        asm_immediate(e->a, DWORD, X_SUB, at_address(&history_of(task->body)->countdown[task->mode]), CALL_WEIGHT);
        asm_jump_to(e->a, CC_S, arch_interpreter_stub);
    }
    if (task->osr_bci == NO_OSR && (e->makes_calls || is_large)) {
        if (is_large) {
            asm_op(e->a, QWORD, X_LEA, R11, at(RSP, INT32_MIN));
            fields.check = e->a->size;
        }
        asm_op(e->a, QWORD, X_CMP, is_large ? R11 : RSP, THREAD_FIELD(poll_limit));
        asm_jump_to(e->a, CC_B, arch_interpreter_stub);
    }
    asm_enter(e->a, INT32_MAX);
    fields.reserve = e->a->size;
    return fields;
}

static void patch_field(Emitter *e, uint32_t end, int32_t value) {
    if (end) memcpy(e->a->bytes + end - sizeof value, &value, sizeof value);
}

static void place_parameters(Emitter *e) {
    Assignment *entry = info_of(e, e->g->entry)->entry = ARENA_NEW(e->g->arena, Assignment);
    ArgumentCounts counts = {0};
    FOR_EACH (node, e->g->entry->nodes) {
        if (node->op != IR_PARAMETER) continue;
        Operand location = argument_location(node->type, &counts, true);
        node->bits = location.displacement; /* 0 if it is in a register. */
        if (!location.is_memory) assign(entry, location.base, node, false);
    }
}

static void emit_parameter(Emitter *e, Node *node) {
    if (!outlives_node(e, node)) return;
    if (node->bits)
        asm_load(e->a, width_of(node), define_apart(e, node), at(RBP, (int32_t)node->bits));
    else if (node->type == TYPE_REF)
        VECTOR_PUSH_IN(e->g->arena, &e->references, node);
}

/* The back edges test, and jump to these paths. */
static void emit_poll(Emitter *e, const Node *node) {
    BlockInfo *info = info_of(e, e->block);
    PendingSafepoint safepoint = describe_call(e, node);
    for (int is_counter = 0; is_counter <= (node->bits != 0); is_counter++) {
        SlowPath *path = slow_path(e, node, emit_runtime_call);
        path->entry = is_counter ? &info->hot : &info->poll;
        path->call = is_counter ? RUNTIME_LOOP_IS_HOT : RUNTIME_POLL;
        path->safepoint = safepoint;
        asm_bind(e->a, &path->exit);
    }
}

static const Block *next_block(const Emitter *e) {
    for (uint32_t number = e->block->number + 1; number < e->g->blocks.count; number++)
        if (!e->blocks[number].is_skipped) return e->g->blocks.items[number];
    return NULL;
}

static void jump_to(Emitter *e, const Block *target) {
    if (target != next_block(e)) asm_jump(e->a, CC_ALWAYS, &info_of(e, target)->start);
}

static bool polls_on_edge(const Emitter *e, const Block *from, const Block *to) {
    return block_poll(to) && (e->g->is_irreducible || block_dominates(to, from));
}

static void emit_goto(Emitter *e, const Block *to) {
    plan_edge(e, e->block, to);
    emit_moves(e);
    if (!polls_on_edge(e, e->block, to)) return jump_to(e, to);
    BlockInfo *header = info_of(e, to);
    if (block_poll(to)->bits) {
        asm_immediate(e->a, DWORD, X_SUB, at_address(meta_pointer((MetaRef)block_poll(to)->bits)), 1);
        asm_jump(e->a, CC_S, &header->hot);
    }
    asm_op(e->a, QWORD, X_CMP, RSP, THREAD_FIELD(poll_limit));
    asm_jump(e->a, CC_AE, &header->start);
    asm_jump(e->a, CC_ALWAYS, &header->poll);
}

/* An empty block whose edge needs no moves is left out. */
static const Block *destination_of(Emitter *e, const Block *side, const Block *sibling) {
    const Block *join = !side->nodes.count && side->end->op == IR_GOTO ? side->successors.items[0] : NULL;
    /* The rarer side must not decide where the values are to be. */
    if (join && !block_poll(join) &&
        (info_of(e, join)->entry || (!side->is_cold && side->frequency >= 0.5f * sibling->frequency))) {
        plan_edge(e, side, join);
        info_of(e, side)->is_skipped = !e->moves.count;
        e->moves.count = 0;
        if (info_of(e, side)->is_skipped) return join;
    }
    inherit_registers(e, side);
    return side;
}

static void emit_branch(Emitter *e, const Node *node) {
    ReadyTest ready = prepare_test(e, node);
    Block *const *sides = e->block->successors.items;
    const Block *yes = destination_of(e, sides[0], sides[1]), *no = destination_of(e, sides[1], sides[0]);
    bool outcome = yes != next_block(e);
    emit_test(e, ready, outcome, &info_of(e, outcome ? yes : no)->start);
    jump_to(e, outcome ? no : yes);
}

static void emit_end(Emitter *e, Node *node) {
    Block *const *successors = e->block->successors.items;
    switch (node->op) {
    case IR_GOTO: return emit_goto(e, successors[0]);
    case IR_IF: return emit_branch(e, node);
    case IR_SWITCH: return emit_switch(e, node);
    case IR_CATCH:
        inherit_registers(e, successors[0]);
        info_of(e, successors[1])->entry = ARENA_NEW(e->g->arena, Assignment);
        return jump_to(e, successors[0]);
    case IR_RETURN:
        if (node->input_count) load_value(e, type_is_float(node->inputs[0]->type) ? XMM0 : RAX, node->inputs[0]);
        asm_leave(e->a);
        return asm_return(e->a);
    case IR_UNWIND:
        load_value(e, RAX, node->inputs[0]);
        asm_store(e->a, DWORD, THREAD_FIELD(exception), RAX);
        asm_leave(e->a);
        return asm_jump_to(e->a, CC_ALWAYS, stubs.unwind);
    case IR_TRAP: return emit_trap(e, node);
    default: return asm_breakpoint(e->a);
    }
}

static void emit_node(Emitter *e, Node *node) {
    switch (node->op) {
    case IR_PARAMETER: return emit_parameter(e, node);
    case IR_THREAD: return asm_load(e->a, QWORD, define(e, node), in_register(THREAD_REGISTER));
    case IR_SELECT: return emit_select(e, node);
    case IR_LENGTH:
    case IR_CLASS_OF:
    case IR_LOAD:
    case IR_STORE:
    case IR_COMPARE_EXCHANGE:
    case IR_EXCHANGE:
    case IR_FETCH_ADD:
    case IR_VECTOR_LOAD:
    case IR_VECTOR_STORE:
    case IR_ADDRESS_OF:
    case IR_FENCE: return emit_memory(e, node);
    case IR_VECTOR: return emit_vector_operation(e, node);
    case IR_FIND_METHOD:
    case IR_NEW:
    case IR_NEW_ARRAY:
    case IR_MONITOR_ENTER:
    case IR_MONITOR_EXIT: return emit_objects(e, node);
    case IR_GUARD: {
        ReadyTest ready = prepare_test(e, node);
        return emit_test(e, ready, false, trap_label(e, node));
    }
    case IR_POLL: return emit_poll(e, node);
    case IR_CALL:
    case IR_CALL_VM:
    case IR_CALL_LEAF: return emit_call(e, node);
    case IR_VECTOR_LOOP: return emit_vector_loop(e, node);
    case IR_VECTOR_RESULT: return asm_load(e->a, width_of(node), define(e, node), in_register(R11));
    case IR_EXCEPTION:
        asm_load(e->a, DWORD, define(e, node), THREAD_FIELD(exception));
        return asm_immediate(e->a, DWORD, X_STORE, THREAD_FIELD(exception), 0);
    case IR_KEEP_ALIVE: return;
    case IR_COUNT: return asm_immediate(e->a, DWORD, X_ADD, at_address(meta_pointer((MetaRef)node->bits)), 1);
    case IR_COUNT_RECEIVER:
        load_class(e, RAX, use(e, node->inputs[0]));
        asm_load_constant(e->a, R11, node->bits);
        return asm_call_to(e->a, stubs.count_receiver);
    default: return op_has(node->op, ENDS) ? emit_end(e, node) : emit_arithmetic(e, node);
    }
}

static void emit_in_turn(Emitter *e, Node *node) {
    lock_inputs(e, node);
    emit_node(e, node);
    registers_finish_node(e, node);
}

static void emit_block(Emitter *e, const Block *block) {
    const Loop *loop = block->loop;
    if (e->c->task.mode == MODE_OPTIMIZED && loop && loop->header == block && !loop->has_inner && !block->is_cold)
        asm_align(e->a, LOOP_ALIGNMENT);
    asm_bind(e->a, &info_of(e, block)->start);
    registers_enter_block(e, block);
    FOR_EACH (node, block->nodes) emit_in_turn(e, node);
    emit_in_turn(e, block->end);
}

Code *generate_code(Compilation *c) {
    Graph *g = &c->graph;
    Emitter *e = &(Emitter){.c = c,
                            .g = g,
                            .a = &(Assembler){.arena = g->arena},
                            .values = ARENA_ARRAY(g->arena, Value, g->node_count),
                            .blocks = ARENA_ARRAY(g->arena, BlockInfo, g->blocks.count),
                            .loop_ends = ARENA_ARRAY(g->arena, uint32_t, g->loops.count)};
    find_liveness(e);
    place_parameters(e);
    FrameSizeFields fields = emit_prologue(e);
    FOR_EACH (block, g->blocks) {
        if (is_over_budget(c)) return NULL;
        if (!info_of(e, block)->is_skipped) emit_block(e, block);
    }
    FOR_EACH (path, e->slow_paths) {
        asm_bind(e->a, path->entry);
        path->emit(e, path);
    }
    int32_t frame_bytes = (int32_t)align_up((1 + e->slots.count + e->stack_argument_count) * sizeof(Slot), 16);
    patch_field(e, fields.check, -frame_bytes);
    patch_field(e, fields.reserve, frame_bytes);
    Code *code = assemble_code(e);
    if (code) code->frame_bytes = (uint32_t)frame_bytes;
    return code;
}
