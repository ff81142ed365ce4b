/* Instruction selection. It goes backwards, so that it meets all uses of a value before the value: a node that its
 * users have folded into themselves then gets no instruction. */
#include "jit/backend/target.h"

#define INPUTS_AT_A_TIME 128
#define FOLDING_REACH 4 /* How many nodes a load may move down. */

struct Selector {
    LowIr *ir;
    const Block *block;
    Instruction *instruction;
    uint32_t position, time;
    Input *free_inputs, *inputs_end;
};

Operand argument_location(Type type, ArgumentCounts *counts, bool is_incoming) {
    Operand place = next_argument_place(counts, type_is_float(type) || type_is_vector(type));
    return is_incoming && place.is_memory ? incoming_argument(place) : place;
}

static void note_use(void *context, Node **used) {
    Selector *s = context;
    Node *node = *used;
    if (!node->block) return;
    Value *value = value_of(s->ir, node);
    value->is_used = true;
    value->is_in_state |= s->time & 1;
    value->last_position = MAX(value->last_position, s->position);
    if (node->block == s->block) {
        value->dies_at_home = MAX(value->dies_at_home, s->time);
    } else if (value->users && value->users->block == s->block->number) {
        value->users->time = MAX(value->users->time, s->time);
    } else {
        if (!value->users) VECTOR_PUSH_IN(s->ir->g->arena, &s->ir->shared, node);
        BlockUse *use = ARENA_NEW(s->ir->g->arena, BlockUse);
        *use = (BlockUse){value->users, s->block->number, s->time};
        value->users = use;
    }
}

static void note_state(Selector *s, const Node *node) {
    if (!node->state) return;
    s->instruction->has_state = true;
    s->time = 2 * s->position + 1;
    state_visit(s->ir->g, node->state, note_use, s);
}

/* The instruction's inputs are the last that were taken from the store, so they can grow in place. */
static void add_input(Selector *s, Node *value, Need where) {
    Instruction *instruction = s->instruction;
    if (s->free_inputs == s->inputs_end) {
        uint32_t count = instruction->input_count, room = 2 * count + MIN(s->position + 2, INPUTS_AT_A_TIME);
        Input *inputs = ARENA_ARRAY(s->ir->g->arena, Input, room);
        for (uint32_t i = 0; i < count; i++) inputs[i] = instruction->inputs[i];
        instruction->inputs = inputs;
        s->free_inputs = inputs + count;
        s->inputs_end = inputs + room;
    }
    *s->free_inputs++ = (Input){.value = value, .position = s->position, .need = where, .reg = NO_REGISTER};
    instruction->input_count++;
}

static Input *find_input(const Selector *s, const Node *value) {
    FOR_EACH_INPUT (input, s->instruction)
        if (input->value == value) return input;
    return NULL;
}

void need(Selector *s, Node *value, Need where) {
    Input *input = find_input(s, value);
    if (input)
        input->need = MAX(input->need, (uint8_t)where);
    else
        add_input(s, value, where);
}

void need_temporary(Selector *s, Type type) {
    Instruction *instruction = s->instruction;
    ASSERT(instruction->temporary_count < MOST_TEMPORARIES);
    instruction->float_temporaries |= (registers_for(type) == ALLOCATABLE_FLOATS) << instruction->temporary_count;
    instruction->temporary_count++;
}

void need_result(Selector *s, ResultKind kind) { s->instruction->result_kind = kind; }
void need_runtime(Selector *s) { s->instruction->calls_runtime = true; }
void clobber(Selector *s, RegisterSet set) { s->instruction->clobbers |= set; }

static uint32_t count_uses(const Node *user, const Node *value) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < user->input_count; i++) count += user->inputs[i] == value;
    return count;
}

/* A load that may fault checks for null on behalf of later accesses, so it must not pass those. */
static bool may_pass(const Node *load, const Node *other) {
    if (op_is_plain_operator(other->op) || op_is_shift(other->op)) return true;
    return !load->state && !other->state && (op_has(other->op, PURE) || other->op == IR_LOAD);
}

/* Later uses have been noted, so only the nodes in between are left to look at. */
bool can_fold_through(const Selector *s, const Node *user, const Node *input) {
    const Node *node = s->instruction->node;
    if (input->block != s->block || value_of(s->ir, input)->is_used) return false;
    if (count_uses(user, input) != 1 || (user != node && count_uses(node, input))) return false;
    uint32_t index = s->position - low_block(s->ir, s->block)->first_position - 1;
    for (uint32_t steps = 0; steps < FOLDING_REACH && index; steps++) {
        const Node *between = s->block->nodes.items[--index];
        if (between == input) return true;
        if (between != user && (!may_pass(input, between) || count_uses(between, input))) return false;
    }
    return false;
}

bool can_fold(const Selector *s, const Node *input) { return can_fold_through(s, s->instruction->node, input); }

void fold_input(Selector *s, Node *input) {
    need(s, input, FOLDED);
    if (op_has(input->op, PURE) && !input->state) return;
    value_of(s->ir, input)->is_absorbed = true;
    note_state(s, input);
}

static void need_other_inputs(Selector *s, const Node *node) {
    for (uint32_t i = 0; i < node->input_count; i++)
        if (node->inputs[i]->block && !find_input(s, node->inputs[i])) add_input(s, node->inputs[i], ANYWHERE);
}

static void select_call(Selector *s, const Node *call) {
    LowIr *ir = s->ir;
    ArgumentCounts counts = {0};
    for (uint32_t i = 0; i < argument_count(call); i++) {
        Operand location = argument_location(call->inputs[i]->type, &counts, false);
        if (!location.is_memory) value_of(ir, call->inputs[i])->hint = location.base;
    }
    ir->stack_argument_count = MAX(ir->stack_argument_count, counts.on_stack);
    ir->makes_calls |= call->op == IR_CALL;
    clobber(s, call->op == IR_CALL ? ALLOCATABLE : ALLOCATABLE & ~KEPT_BY_C);
    if (value_of(ir, call)->is_used) need_result(s, RESULT_APART);
}

static void select_goto(Selector *s, const Block *successor) {
    uint32_t edge = successor->phis.count ? block_predecessor_index(successor, s->block) : 0;
    FOR_EACH (phi, successor->phis) {
        add_input(s, phi->inputs[edge], ANYWHERE);
        Value *source = value_of(s->ir, phi->inputs[edge]);
        const Node *leader = source->leader;
        if (!leader || leader->op != IR_PHI || successor->frequency > leader->block->frequency) source->leader = phi;
    }
}

static void list_uses(Selector *s) {
    LowIr *ir = s->ir;
    s->time = 2 * s->position;
    FOR_EACH_INPUT (input, s->instruction) {
        Value *value = value_of(ir, input->value);
        if (input->need == FOLDED || (!input->value->block && input->need == ANYWHERE)) continue;
        if (!input->value->block && !value->uses) VECTOR_PUSH_IN(ir->g->arena, &ir->constants, input->value);
        note_use(s, &input->value);
        input->next_use = value->uses;
        value->uses = input;
    }
}

static void select_node(Selector *s, Node *node) {
    LowIr *ir = s->ir;
    const Value *value = value_of(ir, node);
    if (!value->is_used && (value->is_absorbed || node->op == IR_PARAMETER || node_is_removable(node))) return;
    if (node->op == IR_PARAMETER && value->reg != NO_REGISTER) return;
    Instruction *instruction = s->instruction = &ir->instructions[s->position];
    *instruction = (Instruction){.node = node, .inputs = s->free_inputs, .result = NO_REGISTER};
    note_state(s, node);
    switch (node->op) {
    case IR_PARAMETER: need_result(s, RESULT_APART); break;
    case IR_CALL:
    case IR_CALL_LEAF: select_call(s, node); break;
    case IR_GOTO: select_goto(s, s->block->successors.items[0]); break;
    default: target_select(s, node);
    }
    need_other_inputs(s, node);
    for (uint32_t i = 0; i < instruction->input_count; i++)
        if (instruction->inputs[i].need == FOLDED) need_other_inputs(s, instruction->inputs[i].value);
    list_uses(s);

    if (instruction->result_kind == RESULT_LAST && node->input_count && op_has(node->op, PURE)) {
        Value *first = value_of(ir, node->inputs[0]);
        if (!first->leader && first->dies_at_home == s->time) first->leader = node;
    }
    instruction->calls_runtime |= op_has(node->op, COLLECTS);
    ir->needs_frame |= instruction->has_state || instruction->calls_runtime || instruction->clobbers ||
                       node->op == IR_PARAMETER || node->op == IR_UNWIND;
    if (type_is_vector(node->type)) ir->widest_value = MAX(ir->widest_value, (uint32_t)type_bytes(node->type));
    if (instruction->clobbers) {
        low_block(ir, s->block)->next_call = s->position;
        low_block(ir, s->block)->calls++;
    }
}

static uint32_t next_call_after(const LowIr *ir, const Block *block) {
    const Block *likeliest = NULL;
    FOR_EACH (successor, block->successors)
        if (!likeliest || successor->frequency > likeliest->frequency) likeliest = successor;
    bool goes_forward = likeliest && low_block(ir, likeliest)->first_position > low_block(ir, block)->first_position;
    return goes_forward ? low_block(ir, likeliest)->next_call : NO_CALL;
}

/* A parameter on the stack is loaded by an instruction, and has its offset from the frame pointer in `bits`. */
static void place_parameters(LowIr *ir) {
    ArgumentCounts counts = {0};
    FOR_EACH (node, ir->g->entry->nodes) {
        if (node->op != IR_PARAMETER) continue;
        Operand location = argument_location(node->type, &counts, true);
        node->bits = location.displacement;
        if (location.is_memory) continue;
        value_of(ir, node)->reg = location.base;
        VECTOR_PUSH_IN(ir->g->arena, &low_block(ir, ir->g->entry)->arrivals, node);
    }
}

void select_instructions(LowIr *ir) {
    Graph *g = ir->g;
    ir->blocks = ARENA_ARRAY(g->arena, LowBlock, g->blocks.count);
    uint32_t position = 1;
    FOR_EACH (block, g->flow) {
        LowBlock *low = low_block(ir, block);
        low->arrivals = block->phis;
        low->first_position = position;
        low->last_position = position + block->nodes.count + 1;
        position = low->last_position + 1;
    }
    ir->instructions = ARENA_ARRAY(g->arena, Instruction, position);
    ir->values = ARENA_ARRAY(g->arena, Value, g->node_count);
    for (Value *value = ir->values; value < ir->values + g->node_count; value++) {
        value->reg = value->hint = value->last_reg = NO_REGISTER;
        value->slot = NO_SLOT;
    }
    place_parameters(ir);
    Selector s = {.ir = ir};
    for (uint32_t number = g->flow.count; number-- && !is_over_budget(ir->c);) {
        const Block *block = s.block = g->flow.items[number];
        low_block(ir, block)->next_call = next_call_after(ir, block);
        g->visit++;
        s.position = low_block(ir, block)->last_position;
        select_node(&s, block->end);
        for (uint32_t i = block->nodes.count; i--;) {
            s.position--;
            select_node(&s, block->nodes.items[i]);
        }
    }
}
