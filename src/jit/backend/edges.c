/* Where values are on entry to a join or a loop, and the transfers that bring them there. */
#include "jit/backend/allocator.h"

#include <stdlib.h>

/* A loop's header leaves registers free for the values within a turn, but at most so many. */
#define MOST_SPARE_INTS 3
#define MOST_SPARE_FLOATS 6
#define MOST_COUNTED 32
#define OFTEN 0.3f
#define SELDOM 0.1f
#define RARELY 0.001f
#define TINY 1e-9f

/* Takes `wanted` if it is free, else another register. Returns false if there is none. */
static bool place(Assignment *entry, Node *value, Register wanted, RegisterSet avoided, bool is_clean) {
    RegisterSet free = registers_for(value->type) & ~entry->taken;
    if (!free) return false;
    if (!has_register(free, wanted)) wanted = first_register(free & ~avoided ? free & ~avoided : free);
    assign(entry, wanted, value, is_clean);
    return true;
}

static bool is_float_class(const Node *value) { return registers_for(value->type) == ALLOCATABLE_FLOATS; }

static Register register_now(const Allocator *a, const Node *value) { return value_of(a->ir, value)->reg; }

/* The shares of the arrivals so far that have a value in no register, and in a register only. */
typedef struct {
    float missing, dirty;
} Shares;

static Shares shares_of(const Allocator *a, const Node *value) {
    Shares shares = {0};
    float total = 0;
    FOR_EACH (predecessor, a->block->predecessors) {
        const Snapshot *exit = low_block(a->ir, predecessor)->exit;
        if (!exit) continue;
        float weight = predecessor->frequency + TINY;
        Register r = snapshot_find(exit, value);
        total += weight;
        shares.missing += r == NO_REGISTER ? weight : 0;
        shares.dirty += r != NO_REGISTER && !has_register(exit->clean, r) ? weight : 0;
    }
    return (Shares){shares.missing / total, shares.dirty / total};
}

/* Whether the value is likely to be used before a call takes its register. */
static bool is_wanted(Allocator *a, const Node *value) {
    uint32_t call = low_block(a->ir, a->block)->next_call;
    uint32_t next = next_use(a, value);
    if (next < MIN(call, FAR_AWAY)) {
        const Node *phi = a->ir->instructions[next].node->op == IR_GOTO ? value_of(a->ir, value)->leader : NULL;
        return !phi || !value_of(a->ir, phi)->is_defined_in_slot;
    }
    const Loop *loop = a->block->loop;
    return call == NO_CALL && loop && snapshot_find(low_block(a->ir, loop->header)->entry, value) != NO_REGISTER;
}

static void keep_if_worthwhile(Allocator *a, Assignment *entry, Node *value) {
    Shares shares = shares_of(a, value);
    uint32_t call = low_block(a->ir, a->block)->next_call;
    bool is_spilled_anyway = shares.dirty == 0 || (call != NO_CALL && value_of(a->ir, value)->last_position >= call);
    bool keeps = is_wanted(a, value) ? shares.missing <= 0.5f
                 : is_spilled_anyway ? shares.missing == 0 && shares.dirty > 0
                                     : shares.missing < SELDOM;
    if (keeps) assign(entry, register_now(a, value), value, shares.dirty < SELDOM);
}

/* If all registers are taken, the value that is needed last gives way, unless that is the phi. */
static void make_room_for(Allocator *a, Assignment *entry, const Node *phi) {
    RegisterSet kind = registers_for(phi->type);
    if (kind & ~entry->taken) return;
    Register victim = NO_REGISTER;
    uint32_t farthest = distance_to_use(a, phi);
    FOR_EACH_REGISTER (r, kind) {
        uint32_t distance = entry->holders[r]->block == a->block ? 0 : distance_to_use(a, entry->holders[r]);
        if (distance <= farthest) continue;
        farthest = distance;
        victim = r;
    }
    if (victim != NO_REGISTER) entry->taken &= ~only_register(victim);
}

static void choose_for_join(Allocator *a, Assignment *entry, uint32_t edge) {
    const Block *block = a->block;
    FOR_EACH (live, low_block(a->ir, block)->live_in)
        if (register_now(a, live.value) != NO_REGISTER) keep_if_worthwhile(a, entry, live.value);
    const Snapshot *header = block->loop ? low_block(a->ir, block->loop->header)->entry : NULL;
    FOR_EACH_REGISTER (r, header ? a->now.taken & header->taken : 0) {
        Node *holder = a->now.holders[r];
        if (is_rematerialized(holder) && snapshot_find(header, holder) == r) assign(entry, r, holder, true);
    }
    /* First the phis that can stay where their inputs are. */
    for (int moves = 0; moves < 2; moves++)
        FOR_EACH (phi, block->phis) {
            Value *value = value_of(a->ir, phi);
            Node *input = phi->inputs[edge];
            Register source = register_now(a, input);
            if (!moves && has_register(ALLOCATABLE & ~entry->taken, source)) {
                assign(entry, source, phi, false);
                value->last_reg = (int8_t)source;
            }
            if (!moves || value->last_reg != NO_REGISTER) continue;
            if (source == NO_REGISTER && !is_rematerialized(input) && !is_wanted(a, phi)) continue;
            make_room_for(a, entry, phi);
            place(entry, phi, preferred_for(a, phi), a->now.taken, false);
        }
}

typedef struct {
    Node *value;
    float weight;
} Candidate;

static int by_falling_weight(const void *a, const void *b) {
    const Candidate *x = a, *y = b;
    return x->weight != y->weight ? (x->weight < y->weight ? 1 : -1) : (int)x->value->id - (int)y->value->id;
}

/* How often a turn of the loop uses the value. An inner loop loads what it needs by itself. */
static float weight_in(Allocator *a, const Loop *loop, const Node *node) {
    float weight = 0;
    next_use(a, node);
    for (const Input *use = value_of(a->ir, node)->uses; use && use->position <= a->loop_ends[loop->number];
         use = use->next_use) {
        const Node *user = a->ir->instructions[use->position].node;
        if (user->op != IR_GOTO && user->block->is_cold == loop->header->is_cold)
            weight += MIN(user->block->frequency, loop->header->frequency);
    }
    return weight;
}

/* The share of its turns in which the loop calls. */
static float call_rate(const Allocator *a, const Loop *loop) {
    float calls = 0;
    FOR_EACH (block, loop->blocks) calls += low_block(a->ir, block)->calls * block->frequency;
    return calls / (loop->header->frequency + TINY);
}

/* The most registers of one class that the values within a turn need at once, besides the header's phis. */
static int pressure_in_block(const Allocator *a, const Loop *loop, const Block *block, bool of_floats) {
    const LowIr *ir = a->ir;
    const LowBlock *low = low_block(ir, block);
    uint32_t deaths[MOST_COUNTED];
    int count = 0;
    FOR_EACH (live, low->live_in)
        if (is_float_class(live.value) == of_floats && loop_contains(loop, live.value->block) &&
            !(live.value->op == IR_PHI && live.value->block == loop->header) && count < MOST_COUNTED)
            deaths[count++] = live.dies_at;
    for (uint32_t i = 0; block != loop->header && i < block->phis.count && count < MOST_COUNTED; i++)
        if (is_float_class(block->phis.items[i]) == of_floats)
            deaths[count++] = value_of(ir, block->phis.items[i])->dies_at_home;
    int most = count;
    for (uint32_t position = low->first_position; position <= low->last_position && count < MOST_COUNTED; position++) {
        const Instruction *instruction = &ir->instructions[position];
        int loaded = instruction->temporary_count;
        FOR_EACH_INPUT (input, instruction)
            loaded +=
                input->need > ANYWHERE && is_rematerialized(input->value) && is_float_class(input->value) == of_floats;
        bool defines = instruction->result_kind && is_float_class(instruction->node) == of_floats;
        most = MAX(most, count + loaded + (defines && instruction->result_kind == RESULT_APART));
        if (!defines) continue;
        for (int i = count; i--;)
            if (deaths[i] <= 2 * position + 1) deaths[i] = deaths[--count];
        deaths[count++] = value_of(ir, instruction->node)->dies_at_home;
        most = MAX(most, count);
    }
    return most;
}

static int pressure_in(const Allocator *a, const Loop *loop, bool of_floats) {
    if (a->ir->c->task.mode != MODE_OPTIMIZED) return MOST_COUNTED;
    int most = 0;
    FOR_EACH (block, loop->blocks)
        if (block->is_cold == loop->header->is_cold) most = MAX(most, pressure_in_block(a, loop, block, of_floats));
    return most;
}

static void choose_for_loop(Allocator *a, Assignment *entry, const Loop *loop) {
    LowIr *ir = a->ir;
    const Block *header = loop->header;
    const LowBlock *low = low_block(ir, header);
    float calls = call_rate(a, loop);
    bool calls_often = calls >= OFTEN;
    uint32_t constants = calls_often || loop->has_inner || ir->c->task.mode != MODE_OPTIMIZED ? 0 : ir->constants.count;
    Candidate *candidates = ARENA_ARRAY(ir->g->arena, Candidate, header->phis.count + low->live_in.count + constants);
    uint32_t count = 0, kept = 0;
    FOR_EACH (phi, header->phis)
        if (!calls_often || next_use(a, phi) <= low->next_call)
            candidates[count++] = (Candidate){phi, 2 * weight_in(a, loop, phi) + TINY};
    for (uint32_t i = 0; !calls_often && i < low->live_in.count; i++)
        candidates[count++] = (Candidate){low->live_in.items[i].value, weight_in(a, loop, low->live_in.items[i].value)};
    for (uint32_t i = 0; i < constants; i++) {
        float weight = weight_in(a, loop, ir->constants.items[i]);
        if (weight >= OFTEN * header->frequency) candidates[count++] = (Candidate){ir->constants.items[i], weight / 2};
    }
    qsort(candidates, count, sizeof *candidates, by_falling_weight);

    int registers[] = {__builtin_popcountll(ALLOCATABLE_INTS), __builtin_popcountll(ALLOCATABLE_FLOATS)};
    int pressure[] = {pressure_in(a, loop, false), pressure_in(a, loop, true)}, given[2] = {0};
    int spare[] = {MIN(pressure[0], MOST_SPARE_INTS), MIN(pressure[1], MOST_SPARE_FLOATS)};
    for (uint32_t i = 0; i < count; i++) {
        Node *value = candidates[i].value;
        bool kind = is_float_class(value), is_used = candidates[i].weight > TINY;
        /* What the loop does not use keeps a register only if nothing will take that away. */
        bool is_passing = value->block == header || (calls < RARELY && register_now(a, value) != NO_REGISTER);
        int room = registers[kind] - given[kind] - (is_used ? spare[kind] : pressure[kind]);
        if (room <= 0 || !(is_used || is_passing)) continue;
        given[kind]++;
        candidates[kept++] = candidates[i];
    }
    /* First those that can stay where they are. What does not change is stored before the loop, if it is at all. */
    for (int round = 0; round < 3; round++)
        for (uint32_t i = 0; i < kept; i++) {
            Node *value = candidates[i].value;
            bool is_phi = value->block == header;
            Register now = register_now(a, is_phi ? value->inputs[0] : value);
            if (round == (now == NO_REGISTER ? 2 : is_phi)) place(entry, value, now, a->now.taken, !is_phi);
        }
}

const Snapshot *choose_entry(Allocator *a) {
    const Block *block = a->block, *likeliest = NULL;
    FOR_EACH (predecessor, block->predecessors)
        if (low_block(a->ir, predecessor)->exit && (!likeliest || predecessor->frequency > likeliest->frequency))
            likeliest = predecessor;
    restore_snapshot(a, low_block(a->ir, likeliest)->exit);
    Assignment entry;
    entry.taken = entry.clean = 0;
    if (block->loop && block->loop->header == block)
        choose_for_loop(a, &entry, block->loop);
    else
        choose_for_join(a, &entry, block_predecessor_index(block, likeliest));
    FOR_EACH (phi, block->phis) value_of(a->ir, phi)->is_defined_in_slot = true;
    FOR_EACH_REGISTER (r, entry.taken) {
        if (entry.holders[r]->block != block) continue;
        value_of(a->ir, entry.holders[r])->is_defined_in_slot = false;
        value_of(a->ir, entry.holders[r])->hint = (int8_t)r;
    }
    return take_snapshot(a, &entry, entry.taken);
}

void connect_edge(Allocator *a, const Block *from) {
    LowIr *ir = a->ir;
    const Block *to = from->successors.items[0];
    const Snapshot *exit = low_block(ir, from)->exit, *entry = low_block(ir, to)->entry;
    Instruction *jump = &ir->instructions[low_block(ir, from)->last_position];
    if (entry == exit && !to->phis.count) return;
    a->block = from;
    restore_snapshot(a, exit);
    jump->first_transfer = ir->transfers.count;
    FOR_EACH (live, low_block(ir, to)->live_in) {
        Value *value = value_of(ir, live.value);
        if (value->reg == NO_REGISTER) continue;
        Register r = snapshot_find(entry, live.value);
        value->is_spilled |= r == NO_REGISTER;
        if (!has_register(exit->clean, value->reg) && (r == NO_REGISTER || has_register(entry->clean, r)))
            add_transfer(a, live.value, live.value, NO_REGISTER);
    }
    FOR_EACH (phi, to->phis) {
        if (!value_of(ir, phi)->is_defined_in_slot) continue;
        value_of(ir, phi)->is_spilled = true;
        add_transfer(a, jump->inputs[phi_index].value, phi, NO_REGISTER);
    }
    uint32_t edge = to->phis.count ? block_predecessor_index(to, from) : 0;
    Node *const *holders = entry->holders;
    FOR_EACH_REGISTER (r, entry->taken) {
        Node *holder = *holders++,
             *source = holder->block == to && holder->op == IR_PHI ? holder->inputs[edge] : holder;
        if (register_now(a, source) != r) add_transfer(a, source, holder, r);
    }
    jump->transfer_count = ir->transfers.count - jump->first_transfer;
}
