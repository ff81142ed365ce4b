/* Moves between registers and slots, and the order in which several can be made as if all at once. */
#include "jit/backend/target.h"

static bool is_same_place(Operand a, Operand b) {
    return a.is_memory == b.is_memory && a.base == b.base && a.displacement == b.displacement;
}

static bool is_of_constant(const Move *move) { return operand_is(move->from, NO_REGISTER); }

static Move move_from(const Emitter *e, Operand to, Node *value, Register from) {
    return (Move){to, from != NO_REGISTER || is_rematerialized(value) ? in_register(from) : slot_of(e, value), value};
}

static void emit_move(Emitter *e, const Move *move) {
    if (is_of_constant(move))
        target_move_constant(e, move->to, move->value);
    else
        target_move(e, move->value->type, move->to, move->from);
}

void add_move(Emitter *e, Operand to, Node *input) {
    Move move = move_from(e, to, input, register_of(e, input));
    if (!is_same_place(move.to, move.from)) VECTOR_PUSH_IN(e->g->arena, &e->moves, move);
}

static bool is_source(const Emitter *e, uint32_t count, Operand place) {
    for (uint32_t i = 0; i < count; i++)
        if (is_same_place(e->moves.items[i].from, place)) return true;
    return false;
}

/* Only cycles are left, so the first move is the only one that reads its source. */
static void break_cycle(Emitter *e) {
    Move *move = &e->moves.items[0];
    Operand scratch = in_register(scratch_for(registers_for(move->value->type) == ALLOCATABLE_FLOATS));
    target_move(e, move->value->type, scratch, move->from);
    move->from = scratch;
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
        if (is_of_constant(&moves[i])) swap(&moves[i], &moves[--count]);
    uint32_t first_constant = count;
    while (count) {
        uint32_t before = count;
        for (uint32_t i = count; i--;) {
            if (is_source(e, count, moves[i].to)) continue;
            emit_move(e, &moves[i]);
            moves[i] = moves[--count];
        }
        if (count == before) break_cycle(e);
    }
    for (uint32_t i = first_constant; i < e->moves.count; i++) emit_move(e, &moves[i]);
    e->moves.count = 0;
}

/* A store is left out if nothing reads the slot, or if the value is there already. */
bool transfer_has_code(const Emitter *e, const Transfer *transfer) {
    if (transfer->to != NO_REGISTER) return true;
    const Value *source = value_of(e->ir, transfer->source), *target = value_of(e->ir, transfer->target);
    if (!target->is_spilled) return false;
    return !source->is_spilled || source->slot != target->slot || !(transfer->is_clean || source->is_stored_at_once);
}

void emit_transfers(Emitter *e) {
    const Instruction *instruction = e->instruction;
    for (uint32_t i = 0; i < instruction->transfer_count; i++) {
        const Transfer *transfer = &e->ir->transfers.items[instruction->first_transfer + i];
        if (!transfer_has_code(e, transfer)) continue;
        Operand to = transfer->to == NO_REGISTER ? slot_of(e, transfer->target) : in_register(transfer->to);
        Move move = move_from(e, to, transfer->source, transfer->from);
        if (instruction->node->op == IR_GOTO)
            VECTOR_PUSH_IN(e->g->arena, &e->moves, move);
        else
            emit_move(e, &move);
    }
    if (e->moves.count) emit_moves(e);
}

/* Those on the stack go first, since a move from memory to memory may need the Method's register. */
void pass_arguments(Emitter *e, const Node *call) {
    ArgumentCounts counts = {0};
    for (uint32_t i = 0; i < argument_count(call); i++) {
        Node *argument = call->inputs[i];
        Operand to = argument_location(argument->type, &counts, false);
        if (to.is_memory)
            emit_move(e, (Move[]){move_from(e, to, argument, register_of(e, argument))});
        else
            add_move(e, to, argument);
    }
    if (call->op == IR_CALL && !is_linkable(e, call))
        add_move(e, in_register(METHOD_REGISTER), call->inputs[argument_count(call)]);
    emit_moves(e);
}

static void move_vectors(Emitter *e, bool saves) {
    const Snapshot *registers = e->instruction->registers;
    if (!e->ir->widest_value) return;
    Node *const *holders = registers->holders;
    FOR_EACH_REGISTER (r, registers->taken) {
        const Node *holder = *holders++;
        if (!type_is_vector(holder->type) || !value_of(e->ir, holder)->is_spilled) continue;
        Operand slot = slot_of(e, holder);
        target_move(e, holder->type, saves ? slot : in_register(r), saves ? in_register(r) : slot);
    }
}

void save_vectors(Emitter *e) { move_vectors(e, true); }
void restore_vectors(Emitter *e) { move_vectors(e, false); }
