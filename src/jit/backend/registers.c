/* The allocator's walk, and its choice of registers within a block. */
#include "jit/backend/allocator.h"

#define SOON 8 /* Positions. */
#define LONGEST_HINT_CHAIN 4
#define MOST_COLD_USES 8 /* That are skipped in the search for a warm one. */

static Value *value_in(const Allocator *a, const Node *node) { return value_of(a->ir, node); }
static bool outlives_inputs(const Allocator *a, const Node *node) {
    return value_in(a, node)->dies_at > 2 * a->position;
}
static bool outlives_state(const Allocator *a, const Node *node) {
    return value_in(a, node)->dies_at > 2 * a->position + 1;
}

static void unbind(Allocator *a, Register r) {
    value_in(a, a->now.holders[r])->reg = NO_REGISTER;
    a->now.taken &= ~only_register(r);
    a->now.clean &= ~only_register(r);
}

static void bind(Allocator *a, Register r, Node *node, bool is_clean) {
    if (has_register(a->now.taken, r)) unbind(a, r);
    assign(&a->now, r, node, is_clean);
    Value *value = value_in(a, node);
    value->reg = value->last_reg = (int8_t)r;
}

const Snapshot *take_snapshot(Allocator *a, const Assignment *assignment, RegisterSet which) {
    static const Snapshot empty;
    if (!which) return &empty;
    Snapshot *snapshot =
        arena_allocate(a->ir->g->arena, sizeof(Snapshot) + (size_t)__builtin_popcountll(which) * sizeof(Node *));
    snapshot->taken = which;
    snapshot->clean = assignment->clean & which;
    Node **holder = snapshot->holders;
    FOR_EACH_REGISTER (r, which) *holder++ = assignment->holders[r];
    return snapshot;
}

void restore_snapshot(Allocator *a, const Snapshot *snapshot) {
    FOR_EACH_REGISTER (r, a->now.taken) value_in(a, a->now.holders[r])->reg = NO_REGISTER;
    a->now.taken = snapshot->taken;
    a->now.clean = snapshot->clean;
    Node *const *holder = snapshot->holders;
    FOR_EACH_REGISTER (r, snapshot->taken) {
        a->now.holders[r] = *holder++;
        Value *value = value_in(a, a->now.holders[r]);
        value->reg = value->last_reg = (int8_t)r;
    }
}

void add_transfer(Allocator *a, Node *source, Node *target, Register to) {
    Value *value = value_in(a, source);
    bool is_clean = value->reg == NO_REGISTER || has_register(a->now.clean, value->reg);
    if (source == target && to == NO_REGISTER) value->store_cost += a->block->frequency + 1e-6f;
    VECTOR_PUSH_IN(a->ir->g->arena, &a->ir->transfers, ((Transfer){source, target, value->reg, (int8_t)to, is_clean}));
}

static const Input *remaining_uses(Allocator *a, const Node *node) {
    Value *value = value_in(a, node);
    for (; value->uses && value->uses->position < a->position; value->uses = value->uses->next_use)
        if (!a->ir->instructions[value->uses->position].node->block->is_cold)
            value->previous_use = value->uses->position;
    return value->uses;
}

uint32_t next_use(Allocator *a, const Node *node) {
    const Input *use = remaining_uses(a, node);
    for (int skipped = 0; use && !a->block->is_cold && skipped < MOST_COLD_USES; skipped++) {
        if (!a->ir->instructions[use->position].node->block->is_cold) break;
        use = use->next_use;
    }
    return use ? use->position : FAR_AWAY;
}

/* Within a loop, a use that lies behind comes again before any that lies beyond the loop. */
uint32_t distance_to_use(Allocator *a, const Node *node) {
    uint32_t next = next_use(a, node), previous = value_in(a, node)->previous_use;
    const Loop *loop = a->block->loop;
    if (loop && next > a->loop_ends[loop->number]) {
        uint32_t start = low_block(a->ir, loop->header)->first_position, end = a->loop_ends[loop->number];
        bool comes_again = previous >= start && !loop_contains(loop, node->block);
        next = comes_again ? end + (previous - start) : MAX(next, 2 * end);
    }
    return next - a->position + 1;
}

static void store_if_dirty(Allocator *a, Register r) {
    Node *holder = a->now.holders[r];
    if (is_rematerialized(holder)) return;
    value_in(a, holder)->is_spilled = true;
    if (!has_register(a->now.clean, r)) add_transfer(a, holder, holder, NO_REGISTER);
    a->now.clean |= only_register(r);
}

static Register evict(Allocator *a, RegisterSet candidates) {
    Register victim = NO_REGISTER;
    uint64_t best = 0;
    FOR_EACH_REGISTER (r, candidates) {
        const Node *holder = a->now.holders[r];
        uint64_t score = (uint64_t)distance_to_use(a, holder) * (is_rematerialized(holder)       ? 4
                                                                 : has_register(a->now.clean, r) ? 2
                                                                                                 : 1);
        if (score <= best) continue;
        best = score;
        victim = r;
    }
    ASSERT(victim != NO_REGISTER);
    store_if_dirty(a, victim);
    unbind(a, victim);
    return victim;
}

static const Snapshot *loop_entry(const Allocator *a) {
    return a->block->loop ? low_block(a->ir, a->block->loop->header)->entry : NULL;
}

Register preferred_for(const Allocator *a, const Node *node) {
    const Value *value = value_in(a, node);
    Register hint = value->hint;
    for (int i = 0; i < LONGEST_HINT_CHAIN && value->leader; i++) {
        bool is_phi = value->leader->op == IR_PHI;
        value = value_in(a, value->leader);
        if (is_phi && value->hint != NO_REGISTER) return value->hint;
        if (hint == NO_REGISTER) hint = value->hint;
    }
    return hint;
}

/* A value that is loaded again had best be where the loop's header, or the other side of a branch, has it. */
static Register preferred_for_reload(const Allocator *a, const Node *node) {
    Register r = loop_entry(a) ? snapshot_find(loop_entry(a), node) : NO_REGISTER;
    if (r != NO_REGISTER || is_rematerialized(node)) return r;
    return value_in(a, node)->last_reg != NO_REGISTER ? value_in(a, node)->last_reg : preferred_for(a, node);
}

static Register take(Allocator *a, RegisterSet kind, Register preferred) {
    RegisterSet allowed = kind & ~a->locked, free = allowed & ~a->now.taken;
    RegisterSet unclaimed = loop_entry(a) ? free & ~loop_entry(a)->taken : free;
    Register r = has_register(free, preferred) ? preferred
                 : free                        ? first_register(unclaimed ? unclaimed : free)
                                               : evict(a, allowed);
    a->locked |= only_register(r);
    return r;
}

/* An input that may stay in its slot gets a register if one is free and it is needed again soon. */
static bool deserves_register(Allocator *a, const Input *input) {
    if (input->need != IN_REGISTER_OR_SLOT) return input->need == IN_REGISTER;
    if (is_rematerialized(input->value)) return true;
    return input->next_use && input->next_use->position < a->position + SOON && outlives_state(a, input->value) &&
           registers_for(input->value->type) & ~a->now.taken & ~a->locked;
}

static void place_input(Allocator *a, const Input *input) {
    Node *node = input->value;
    Value *value = value_in(a, node);
    if (input->need <= ANYWHERE) return;
    if (is_rematerialized(node)) {
        bool is_used_again = input->next_use && input->next_use->position < a->position + 8 * SOON;
        bool is_for_loop = loop_entry(a) && snapshot_find(loop_entry(a), node) != NO_REGISTER;
        value->dies_at = is_used_again || is_for_loop ? LIVES_ON : 2 * a->position;
    }
    if (value->reg != NO_REGISTER || !deserves_register(a, input)) return;
    Register r = take(a, registers_for(node->type), preferred_for_reload(a, node));
    add_transfer(a, node, node, r);
    bind(a, r, node, true);
}

static void rescue_survivors(Allocator *a, RegisterSet clobbered) {
    FOR_EACH_REGISTER (r, a->now.taken & clobbered) {
        Node *holder = a->now.holders[r];
        if (!outlives_inputs(a, holder) || is_rematerialized(holder)) continue;
        RegisterSet refuge = registers_for(holder->type) & ~clobbered & ~a->now.taken & ~a->locked;
        if (!refuge || has_register(a->locked, r)) {
            store_if_dirty(a, r);
            continue;
        }
        bool is_clean = has_register(a->now.clean, r);
        add_transfer(a, holder, holder, first_register(refuge));
        unbind(a, r);
        bind(a, first_register(refuge), holder, is_clean);
    }
}

static Register place_result(Allocator *a, const Instruction *instruction) {
    const Node *node = instruction->node;
    RegisterSet kind = registers_for(node->type), dying = 0;
    Register preferred = preferred_for(a, node), first = NO_REGISTER;
    if (instruction->result_kind == RESULT_APART || has_register(kind & ~a->now.taken & ~a->locked, preferred))
        return take(a, kind, preferred);
    FOR_EACH_INPUT (input, instruction) {
        Register r = value_in(a, input->value)->reg;
        if (input->need == FOLDED || !has_register(kind, r) || outlives_state(a, input->value)) continue;
        dying |= only_register(r);
        if (first == NO_REGISTER) first = r;
    }
    return !dying ? take(a, kind, preferred) : has_register(dying, preferred) ? preferred : first;
}

/* A stub keeps only the low word of each register, so a slow path saves vectors in their slots. A fault has none. */
static void give_slots_to_vectors(Allocator *a, const Instruction *instruction) {
    FOR_EACH_REGISTER (r, a->now.taken & ALLOCATABLE_FLOATS) {
        Node *holder = a->now.holders[r];
        if (!type_is_vector(holder->type) || !outlives_inputs(a, holder)) continue;
        Value *value = value_in(a, holder);
        if (instruction->calls_runtime || value->is_in_state) value->is_spilled = true;
        bool traps_by_jump = instruction->node->op == IR_GUARD && !instruction->node->checks_null;
        FOR_EACH_INPUT (input, instruction) traps_by_jump &= input->need != FOLDED || !input->value->state;
        if (value->is_in_state && !traps_by_jump && !instruction->calls_runtime) store_if_dirty(a, r);
    }
}

/* Returns those whose values die with the instruction's state. */
static RegisterSet record_registers(Allocator *a, Instruction *instruction) {
    RegisterSet surviving = 0, dead = 0;
    FOR_EACH_REGISTER (r, a->now.taken) {
        surviving |= (RegisterSet)outlives_inputs(a, a->now.holders[r]) << r;
        dead |= (RegisterSet)!outlives_state(a, a->now.holders[r]) << r;
    }
    instruction->registers = take_snapshot(a, &a->now, surviving);
    return dead;
}

static void free_dead_registers(Allocator *a) {
    FOR_EACH_REGISTER (r, a->now.taken)
        if (!outlives_state(a, a->now.holders[r])) unbind(a, r);
}

static void allocate_instruction(Allocator *a, Instruction *instruction) {
    LowIr *ir = a->ir;
    Node *node = instruction->node;
    bool can_stop = instruction->has_state || instruction->calls_runtime;
    instruction->first_transfer = ir->transfers.count;
    a->locked = 0;
    FOR_EACH_INPUT (input, instruction)
        if (input->need > ANYWHERE && value_in(a, input->value)->reg != NO_REGISTER)
            a->locked |= only_register(value_in(a, input->value)->reg);
    FOR_EACH_INPUT (input, instruction) place_input(a, input);
    for (int i = 0; i < instruction->temporary_count; i++) {
        RegisterSet kind = instruction->float_temporaries >> i & 1 ? ALLOCATABLE_FLOATS : ALLOCATABLE_INTS;
        instruction->temporaries[i] = (int8_t)take(a, kind, NO_REGISTER);
    }
    if (instruction->clobbers)
        rescue_survivors(a, instruction->clobbers);
    else if (instruction->result_kind)
        instruction->result = (int8_t)place_result(a, instruction);
    FOR_EACH_INPUT (input, instruction) input->reg = value_in(a, input->value)->reg;
    if (instruction->clobbers) {
        FOR_EACH_REGISTER (r, a->now.taken & instruction->clobbers) unbind(a, r);
        a->locked = 0;
        if (instruction->result_kind)
            instruction->result =
                (int8_t)take(a, registers_for(node->type) & instruction->clobbers, preferred_for(a, node));
    }
    if (can_stop && ir->widest_value) give_slots_to_vectors(a, instruction);
    instruction->transfer_count = ir->transfers.count - instruction->first_transfer;
    if (can_stop) {
        FOR_EACH_REGISTER (r, record_registers(a, instruction)) unbind(a, r);
    } else {
        FOR_EACH_INPUT (input, instruction)
            if (value_in(a, input->value)->reg != NO_REGISTER && !outlives_state(a, input->value))
                unbind(a, value_in(a, input->value)->reg);
    }
    Value *value = value_in(a, node);
    value->dies_at = value->dies_at_home;
    if (instruction->result_kind && value->dies_at) bind(a, instruction->result, node, false);
}

static const Snapshot *entry_of(Allocator *a, const Block *block) {
    if (!block->predecessors.count) {
        Assignment entry = {0};
        FOR_EACH (parameter, low_block(a->ir, block)->arrivals)
            assign(&entry, value_in(a, parameter)->reg, parameter, false);
        return take_snapshot(a, &entry, entry.taken);
    }
    const Block *from = block->predecessors.items[0];
    if (block->predecessors.count > 1 || block->phis.count) return choose_entry(a);
    bool is_landing_pad = from->end->op == IR_CATCH && block == from->successors.items[1];
    return is_landing_pad ? take_snapshot(a, &a->now, 0) : low_block(a->ir, from)->exit;
}

/* The first path to reach a join suggests the registers of its phis to the others. */
static void hint_phis(Allocator *a, const Instruction *jump) {
    const Block *join = a->block->successors.items[0];
    FOR_EACH (phi, join->phis)
        if (value_in(a, phi)->hint == NO_REGISTER)
            value_in(a, phi)->hint = value_in(a, jump->inputs[phi_index].value)->reg;
}

static void allocate_block(Allocator *a, const Block *block) {
    LowBlock *low = low_block(a->ir, block);
    a->block = block;
    a->position = low->first_position;
    low->entry = entry_of(a, block);
    restore_snapshot(a, low->entry);
    FOR_EACH_REGISTER (r, a->now.taken)
        value_in(a, a->now.holders[r])->dies_at = is_rematerialized(a->now.holders[r]) ? LIVES_ON : 0;
    FOR_EACH (live, low->live_in) value_in(a, live.value)->dies_at = live.dies_at;
    FOR_EACH (node, low->arrivals) value_in(a, node)->dies_at = value_in(a, node)->dies_at_home;
    free_dead_registers(a);
    while (a->position++ < low->last_position) {
        Instruction *instruction = &a->ir->instructions[a->position];
        if (!instruction->node) continue;
        if (instruction->node->op == IR_GOTO)
            hint_phis(a, instruction);
        else
            allocate_instruction(a, instruction);
    }
    if (block->successors.count) low->exit = take_snapshot(a, &a->now, a->now.taken);
}

void allocate_registers(LowIr *ir) {
    Graph *g = ir->g;
    Allocator a = {.ir = ir, .loop_ends = ARENA_ARRAY(g->arena, uint32_t, g->loops.count)};
    FOR_EACH (loop, g->loops)
        a.loop_ends[loop->number] = low_block(ir, loop->blocks.items[loop->blocks.count - 1])->last_position;
    FOR_EACH (block, g->flow) {
        if (is_over_budget(ir->c)) return;
        allocate_block(&a, block);
    }
    FOR_EACH (block, g->flow) {
        if (is_over_budget(ir->c)) return;
        if (block->end->op == IR_GOTO) connect_edge(&a, block);
    }
    restore_snapshot(&a, take_snapshot(&a, &a.now, 0));
}
