/* Where values are on entry to a block, and the moves that bring them there. */
#include "jit/x64/emitter.h"

#include <stdlib.h>

/* A loop's header leaves so many registers free, for the values within a turn. */
#define SPARE_INTS 2
#define SPARE_FLOATS 4
#define OFTEN 0.3f

static bool is_same_place(Operand a, Operand b) {
    return a.is_memory == b.is_memory && a.base == b.base && a.displacement == b.displacement;
}

void add_move(Emitter *e, Operand to, Node *value) {
    bool floats = op_has(value->op, FLOATS);
    Move move = {to, floats ? in_register(NO_REGISTER) : location_of(e, value), value};
    if (!is_same_place(move.to, move.from)) VECTOR_PUSH_IN(e->g->arena, &e->moves, move);
}

static void emit_move(Emitter *e, const Move *move) {
    Width width = width_of(move->value);
    if (!move->to.is_memory) return asm_load(e->a, width, move->to.base, move->from);
    if (move->from.is_memory) asm_load(e->a, width, FLOAT_SCRATCH, move->from);
    asm_store(e->a, width, move->to, move->from.is_memory ? FLOAT_SCRATCH : move->from.base);
}

static void emit_constant_move(Emitter *e, const Move *move) {
    Node *value = move->value;
    if (!move->to.is_memory) {
        if (is_constant_equal(value, 0) && !register_is_float(move->to.base))
            return asm_op(e->a, DWORD, X_XOR, move->to.base, move->to);
        return load_constant(e, move->to.base, value);
    }
    if (is_constant(value) && (width_of(value) == DWORD || fits_int32(value->bits))) {
        asm_immediate(e->a, width_of(value), X_STORE, move->to, (int32_t)value->bits);
        return note_constant(e, value);
    }
    load_constant(e, R11, value);
    asm_store(e->a, width_of(value), move->to, R11);
}

static bool is_source(const Emitter *e, uint32_t count, Operand place) {
    for (uint32_t i = 0; i < count; i++)
        if (is_same_place(e->moves.items[i].from, place)) return true;
    return false;
}

static void break_cycle(Emitter *e, uint32_t count) {
    Operand place = e->moves.items[0].to;
    asm_load(e->a, QWORD, R11, place);
    for (uint32_t i = 0; i < count; i++)
        if (is_same_place(e->moves.items[i].from, place)) e->moves.items[i].from = in_register(R11);
}

static void swap(Move *a, Move *b) {
    Move first = *a;
    *a = *b;
    *b = first;
}

/* The moves that are still to be made stay at the front; constants come last, as they need no source. */
void emit_moves(Emitter *e) {
    Move *moves = e->moves.items;
    uint32_t count = e->moves.count;
    for (uint32_t i = count; i--;)
        if (op_has(moves[i].value->op, FLOATS)) swap(&moves[i], &moves[--count]);
    uint32_t first_constant = count;
    while (count) {
        uint32_t before = count;
        for (uint32_t i = count; i--;) {
            if (is_source(e, count, moves[i].to)) continue;
            emit_move(e, &moves[i]);
            moves[i] = moves[--count];
        }
        if (count == before) break_cycle(e, count);
    }
    for (uint32_t i = first_constant; i < e->moves.count; i++) emit_constant_move(e, &moves[i]);
    e->moves.count = 0;
}

void inherit_registers(Emitter *e, const Block *successor) {
    info_of(e, successor)->entry = arena_copy(e->g->arena, &e->now, sizeof e->now);
}

static bool is_clean_now(const Emitter *e, const Node *value) {
    Register r = value_of(e, value)->reg;
    return r == NO_REGISTER || e->now.clean >> r & 1;
}

/* Takes `wanted` if it is free, else another register. The value stays in its slot if there is none. */
static void place(Assignment *entry, Node *value, Register wanted, RegisterSet avoided, bool is_clean) {
    RegisterSet free = registers_for(value->type) & ~entry->taken;
    if (wanted != NO_REGISTER && free >> wanted & 1)
        assign(entry, wanted, value, is_clean);
    else if (free)
        assign(entry, __builtin_ctz(free & ~avoided ? free & ~avoided : free), value, is_clean);
}

static Register register_now(const Emitter *e, const Node *value) {
    return op_has(value->op, FLOATS) ? NO_REGISTER : value_of(e, value)->reg;
}

static void choose_for_join(Emitter *e, Assignment *entry, const Block *to, uint32_t edge) {
    FOR_EACH (node, info_of(e, to)->live_in) {
        const Value *value = value_of(e, node);
        /* Other paths are not made to store what only this one has stored. */
        if (value->reg != NO_REGISTER)
            assign(entry, value->reg, node, is_clean_now(e, node) && block_dominates(value->stored_in, to));
    }
    FOR_EACH (phi, to->phis) {
        Register source = register_now(e, phi->inputs[edge]);
        place(entry, phi, source == NO_REGISTER ? preferred_for(e, phi) : source, e->now.taken, false);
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

/* How often a turn of the loop uses the value. */
static float weight_in(Emitter *e, const Loop *loop, const Node *node) {
    float weight = 0;
    uint32_t number = loop->header->number;
    next_use(e, node);
    for (const Use *use = value_of(e, node)->uses; use && use->position <= e->loop_ends[loop->number];
         use = use->next) {
        if (use->position < info_of(e, loop->header)->first_position) continue;
        while (e->blocks[number].last_position < use->position) number++;
        /* An inner loop loads what it needs by itself. */
        const Block *block = e->g->blocks.items[number];
        weight += MIN(block->frequency, loop->header->frequency);
    }
    return weight;
}

/* The share of its turns in which the loop calls. */
static float call_rate(const Loop *loop) {
    float calls = 0;
    FOR_EACH (block, loop->blocks)
        FOR_EACH (node, block->nodes)
            if (op_has(node->op, SPILLS) || node->op == IR_CALL_LEAF) calls += block->frequency + 1e-9f;
    return calls / (loop->header->frequency + 1e-9f);
}

static void choose_for_loop(Emitter *e, Assignment *entry, const Loop *loop) {
    const Block *header = loop->header;
    const Nodes *live_in = &info_of(e, header)->live_in;
    Candidate *candidates = ARENA_ARRAY(e->g->arena, Candidate, header->phis.count + live_in->count);
    uint32_t count = 0, kept = 0;
    float calls = call_rate(loop);
    FOR_EACH (phi, header->phis) candidates[count++] = (Candidate){phi, 2 * weight_in(e, loop, phi) + 1e-9f};
    for (uint32_t i = 0; calls < OFTEN && i < live_in->count; i++)
        candidates[count++] = (Candidate){live_in->items[i], weight_in(e, loop, live_in->items[i])};
    qsort(candidates, count, sizeof *candidates, by_falling_weight);

    int room[] = {__builtin_popcount(ALLOCATABLE_INTS) - SPARE_INTS,
                  __builtin_popcount(ALLOCATABLE_FLOATS) - SPARE_FLOATS};
    for (uint32_t i = 0; i < count && candidates[i].weight > 0; i++)
        if (room[type_is_float(candidates[i].value->type)]-- > 0) candidates[kept++] = candidates[i];
    /* First those that can stay where they are. */
    for (int round = 0; round < 3; round++)
        for (uint32_t i = 0; i < kept; i++) {
            Node *value = candidates[i].value;
            bool is_phi = value->block == header;
            Register now = register_now(e, is_phi ? value->inputs[0] : value);
            if (round != (now == NO_REGISTER ? 2 : is_phi)) continue;
            bool may_be_evicted = calls > 0 || room[type_is_float(value->type)] < 2;
            place(entry, value, now, e->now.taken, !is_phi && (may_be_evicted || is_clean_now(e, value)));
        }
}

static Register register_on_entry(const Assignment *entry, const Node *value) {
    FOR_EACH_REGISTER (r, entry->taken & registers_for(value->type))
        if (entry->holders[r] == value) return r;
    return NO_REGISTER;
}

void plan_edge(Emitter *e, const Block *from, const Block *to) {
    BlockInfo *info = info_of(e, to);
    uint32_t edge = block_predecessor_index(to, from);
    if (!info->entry) {
        info->entry = ARENA_NEW(e->g->arena, Assignment);
        if (to->loop && to->loop->header == to)
            choose_for_loop(e, info->entry, to->loop);
        else
            choose_for_join(e, info->entry, to, edge);
    }
    const Assignment *entry = info->entry;
    FOR_EACH (node, info->live_in) {
        if (is_clean_now(e, node)) continue;
        Register r = register_on_entry(entry, node);
        if (r == NO_REGISTER || entry->clean >> r & 1) add_move(e, slot_of(e, node), node);
    }
    FOR_EACH (phi, to->phis)
        if (register_on_entry(entry, phi) == NO_REGISTER) add_move(e, slot_of(e, phi), phi->inputs[edge]);
    FOR_EACH_REGISTER (r, entry->taken) {
        Node *holder = entry->holders[r];
        add_move(e, in_register(r), holder->op == IR_PHI && holder->block == to ? holder->inputs[edge] : holder);
    }
}
