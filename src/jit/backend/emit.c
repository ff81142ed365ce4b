/* The back end's steps, and its walk over the blocks in the order of their code. */
#include "jit/backend/target.h"

#define LOOP_ALIGNMENT 16
#define LEAST_ALIGNED_TRIPS 3

Label *label_of(Emitter *e, const Block *block) { return &e->labels[e->destinations[block->number]->number].start; }

bool comes_next(const Emitter *e, const Block *block) {
    uint32_t next = e->block->number + 1;
    while (next < e->g->blocks.count && e->destinations[next]->number != next) next++;
    return e->destinations[block->number]->number == next;
}

void jump_to(Emitter *e, const Block *block) {
    if (!comes_next(e, block)) target_jump(e, label_of(e, block));
}

SlowPath *slow_path(Emitter *e, const Node *node, void (*emit)(Emitter *e, SlowPath *path)) {
    SlowPath *path = ARENA_NEW(e->g->arena, SlowPath);
    path->entry = &path->own_entry;
    path->emit = emit;
    path->instruction = e->instruction;
    path->node = node;
    VECTOR_PUSH_IN(e->g->arena, &e->slow_paths, path);
    return path;
}

static bool polls_on_edge(const Emitter *e, const Block *from, const Block *to) {
    return block_poll(to) && (e->g->is_irreducible || block_dominates(to, from));
}

static bool is_stored_on_arrival(const Emitter *e, const Node *node) {
    return value_of(e->ir, node)->is_stored_at_once && !value_of(e->ir, node)->is_defined_in_slot;
}

/* Whether all of the block's code is that of its end. */
static bool is_bare(const Emitter *e, const Block *block) {
    const LowBlock *low = low_block(e->ir, block);
    for (uint32_t position = low->first_position; position < low->last_position; position++)
        if (e->ir->instructions[position].node) return false;
    FOR_EACH (node, low->arrivals)
        if (is_stored_on_arrival(e, node)) return false;
    const Instruction *end = &e->ir->instructions[low->last_position];
    for (uint32_t i = 0; i < end->transfer_count; i++)
        if (transfer_has_code(e, &e->ir->transfers.items[end->first_transfer + i])) return false;
    return true;
}

static bool is_header(const Block *block) { return block->loop && block->loop->header == block; }

/* A header is never left out, so a back edge knows its destination beforehand. */
static void find_destinations(Emitter *e) {
    for (uint32_t i = e->g->flow.count; i--;) {
        const Block *block = e->g->flow.items[i];
        const Block *next = block->end->op == IR_GOTO ? block->successors.items[0] : NULL;
        const Block *beyond = !next || is_header(next) ? next : e->destinations[next->number];
        bool is_skipped = i && beyond && !is_header(block) && !polls_on_edge(e, block, next) && is_bare(e, block);
        e->destinations[block->number] = is_skipped ? beyond : block;
    }
}

/* The padding runs once each time that the loop does. */
static bool deserves_alignment(const Emitter *e, const Block *block) {
    return e->c->task.mode == MODE_OPTIMIZED && is_header(block) && !block->loop->has_inner && !block->is_cold &&
           block->frequency >= LEAST_ALIGNED_TRIPS * block->predecessors.items[0]->frequency;
}

/* A return is no longer than a jump to it. */
static void emit_goto(Emitter *e, const Block *to) {
    if (polls_on_edge(e, e->block, to)) return target_emit_poll(e, block_poll(to), &e->labels[to->number]);
    to = e->destinations[to->number];
    if (to->end->op != IR_RETURN || comes_next(e, to) || !is_bare(e, to)) return jump_to(e, to);
    e->instruction = &e->ir->instructions[low_block(e->ir, to)->last_position];
    target_emit(e, to->end);
}

static void note_if_spilled(Emitter *e, Node *node, uint32_t dies_at) {
    Value *value = value_of(e->ir, node);
    if (!value->is_spilled) return;
    value->dies_at = dies_at;
    VECTOR_PUSH_IN(e->g->arena, &e->spilled, node);
}

static void emit_instruction(Emitter *e, const Instruction *instruction) {
    Node *node = instruction->node;
    e->instruction = instruction;
    uint32_t start = e->a->size;
    if (instruction->transfer_count) emit_transfers(e);
    if (node->op == IR_GOTO) return emit_goto(e, e->block->successors.items[0]);
    if (node->op == IR_CALL || node->op == IR_CALL_LEAF) pass_arguments(e, node);
    if (node->op == IR_PARAMETER)
        target_move(e, node->type, in_register(instruction->result), at(FRAME_POINTER, (int32_t)node->bits));
    else
        target_emit(e, node);
    note_location(e, node, start);
    const Value *value = value_of(e->ir, node);
    if (!value->is_spilled) return;
    if (value->is_stored_at_once) target_move(e, node->type, slot_of(e, node), in_register(instruction->result));
    note_if_spilled(e, node, value->dies_at_home);
}

static void emit_block(Emitter *e, const Block *block) {
    const LowBlock *low = low_block(e->ir, block);
    if (deserves_alignment(e, block)) asm_align(e->a, LOOP_ALIGNMENT);
    asm_bind(e->a, &e->labels[block->number].start);
    e->block = block;
    e->spilled.count = 0;
    FOR_EACH (live, low->live_in) note_if_spilled(e, live.value, live.dies_at);
    FOR_EACH (node, low->arrivals) note_if_spilled(e, node, value_of(e->ir, node)->dies_at_home);
    /* A poll's slow paths come back to it, and so to these stores. */
    const Instruction *instruction = &e->ir->instructions[low->first_position + 1];
    if (block_poll(block)) emit_instruction(e, instruction++);
    FOR_EACH (node, low->arrivals)
        if (is_stored_on_arrival(e, node))
            target_move(e, node->type, slot_of(e, node), in_register(snapshot_find(low->entry, node)));
    for (; instruction <= &e->ir->instructions[low->last_position]; instruction++)
        if (instruction->node) emit_instruction(e, instruction);
}

static void emit_all(Emitter *e) {
    e->labels = ARENA_ARRAY(e->g->arena, BlockLabels, e->g->blocks.count);
    e->slow_paths.count = 0;
    target_emit_prologue(e);
    FOR_EACH (block, e->g->blocks) {
        if (is_over_budget(e->c)) return;
        if (e->destinations[block->number] == block) emit_block(e, block);
    }
    FOR_EACH (path, e->slow_paths) {
        asm_bind(e->a, path->entry);
        e->instruction = path->instruction;
        uint32_t start = e->a->size;
        path->emit(e, path);
        if (path->node->op != IR_GUARD) note_location(e, path->node, start); /* A trap runs too seldom to matter. */
    }
}

Code *emit_code(LowIr *ir) {
    Graph *g = ir->g;
    Emitter *e = &(Emitter){.ir = ir,
                            .c = ir->c,
                            .g = g,
                            .a = &(Assembler){.arena = g->arena},
                            .destinations = ARENA_ARRAY(g->arena, const Block *, g->blocks.count)};
    if (ir->needs_frame || ir->slot_count)
        e->frame_bytes = (uint32_t)align_up((1 + ir->slot_count + ir->stack_argument_count) * sizeof(Slot), 16);
    find_destinations(e);
    if (HAS_SHORT_JUMPS && ir->c->task.mode == MODE_OPTIMIZED && (g->blocks.count > 1 || ir->needs_frame)) {
        e->is_trial = e->a->is_trial = true;
        emit_all(e);
        if (ir->c->is_over_budget) return NULL;
        assembler_end_trial(e->a);
        e->is_trial = false;
    }
    emit_all(e);
    assembler_add_literals(e->a);
    ir->c->is_over_budget |= e->a->size >= LONGEST_CODE_BYTES;
    if (ir->c->is_over_budget) return NULL;
    return assemble_code(e);
}

Code *generate_code(Compilation *c) {
    static void (*const steps[])(LowIr * ir) = {select_instructions, find_liveness, allocate_registers, assign_slots};
    LowIr ir = {.c = c, .g = &c->graph};
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        steps[i](&ir);
        if (c->is_over_budget) return NULL;
    }
    return emit_code(&ir);
}
