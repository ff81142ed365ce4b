/* Registers and spill slots within a block. */
#include "jit/x64/emitter.h"

#define SLOTS_SEARCHED 32
#define FAR_AWAY (UINT32_MAX / 2)

RegisterSet registers_for(Type type) { return type_is_float(type) ? ALLOCATABLE_FLOATS : ALLOCATABLE_INTS; }

void assign(Assignment *assignment, Register r, Node *value, bool is_clean) {
    assignment->holders[r] = value;
    assignment->taken |= 1u << r;
    assignment->clean = (assignment->clean & ~(1u << r)) | (RegisterSet)is_clean << r;
}

static void unbind(Emitter *e, Register r) {
    value_of(e, e->now.holders[r])->reg = NO_REGISTER;
    e->now.taken &= ~(1u << r);
    e->now.clean &= ~(1u << r);
}

static void bind(Emitter *e, Register r, Node *value, bool is_clean) {
    if (e->now.taken >> r & 1) unbind(e, r);
    assign(&e->now, r, value, is_clean);
    value_of(e, value)->reg = (int8_t)r;
}

void registers_enter_block(Emitter *e, const Block *block) {
    const BlockInfo *info = info_of(e, block);
    FOR_EACH_REGISTER (r, e->now.taken) unbind(e, r);
    e->block = block;
    e->position = info->first_position;
    e->now = *info->entry;
    FOR_EACH_REGISTER (r, e->now.taken) {
        value_of(e, e->now.holders[r])->reg = (int8_t)r;
        value_of(e, e->now.holders[r])->dies_at = 0;
    }
    find_last_uses(e, block);
    e->references.count = 0;
    FOR_EACH (node, info->live_in)
        if (node->type == TYPE_REF) VECTOR_PUSH_IN(e->g->arena, &e->references, node);
    FOR_EACH (phi, block->phis)
        if (phi->type == TYPE_REF) VECTOR_PUSH_IN(e->g->arena, &e->references, phi);
    registers_finish_node(e, NULL);
}

void registers_finish_node(Emitter *e, Node *node) {
    if (node && e->result != NO_REGISTER) {
        bind(e, e->result, node, false);
        if (node->type == TYPE_REF) VECTOR_PUSH_IN(e->g->arena, &e->references, node);
    }
    FOR_EACH_REGISTER (r, e->now.taken)
        if (!outlives_node(e, e->now.holders[r])) unbind(e, r);
    e->result = NO_REGISTER;
    e->locked = 0;
    e->position++;
}

uint32_t next_use(Emitter *e, const Node *node) {
    Value *value = value_of(e, node);
    for (; value->uses && value->uses->position < e->position; value->uses = value->uses->next)
        value->previous_use = value->uses->position;
    return value->uses ? value->uses->position : FAR_AWAY;
}

/* Within a loop, a use that lies behind comes again before any that lies beyond the loop. */
static uint32_t distance_to_use(Emitter *e, const Node *node) {
    uint32_t next = next_use(e, node), previous = value_of(e, node)->previous_use;
    const Loop *loop = e->block->loop;
    if (!loop || e->block->is_cold) return next;
    uint32_t start = info_of(e, loop->header)->first_position, end = e->loop_ends[loop->number];
    if (next <= end) return next;
    return previous >= start ? end + (previous - start) : MAX(next, 2 * end);
}

/* A slot is its value's from the first store to the last position at which the value is live. */
Operand slot_of(Emitter *e, const Node *node) {
    Value *value = value_of(e, node);
    uint32_t count = e->slots.count;
    SpillSlot taken = {value->last_position, node->type};
    for (uint32_t i = 0; value->slot == NO_SLOT && i < MIN(count, SLOTS_SEARCHED); i++) {
        uint32_t slot = count <= SLOTS_SEARCHED ? i : e->slot_cursor++ % count;
        if (e->slots.items[slot].busy_until >= e->position) continue;
        e->slots.items[slot] = taken;
        value->slot = (int32_t)slot;
    }
    if (value->slot == NO_SLOT) {
        value->slot = (int32_t)count;
        VECTOR_PUSH_IN(e->g->arena, &e->slots, taken);
    }
    if (!value->stored_in) value->stored_in = e->block;
    return at(RBP, spill_slot_offset((uint32_t)value->slot));
}

Operand location_of(Emitter *e, const Node *node) {
    const Value *value = value_of(e, node);
    DEBUG_ASSERT(value->reg != NO_REGISTER || value->slot != NO_SLOT);
    return value->reg == NO_REGISTER ? slot_of(e, node) : in_register(value->reg);
}

static void store_if_dirty(Emitter *e, Register r) {
    const Node *holder = e->now.holders[r];
    if (!(e->now.clean >> r & 1)) asm_store(e->a, width_of(holder), slot_of(e, holder), r);
    e->now.clean |= 1u << r;
}

void store_survivors(Emitter *e, RegisterSet set) {
    FOR_EACH_REGISTER (r, e->now.taken & set) {
        Node *holder = e->now.holders[r];
        if (!outlives_inputs(e, holder)) continue;
        RegisterSet refuge = registers_for(holder->type) & ~set & ~e->now.taken;
        if (!refuge) {
            store_if_dirty(e, r);
            continue;
        }
        bool is_clean = e->now.clean >> r & 1;
        asm_load(e->a, width_of(holder), __builtin_ctz(refuge), in_register(r));
        unbind(e, r);
        bind(e, __builtin_ctz(refuge), holder, is_clean);
    }
}

void release_registers(Emitter *e, RegisterSet set) {
    FOR_EACH_REGISTER (r, e->now.taken & set) unbind(e, r);
}

static Register evict(Emitter *e, RegisterSet candidates) {
    Register victim = NO_REGISTER;
    uint64_t best = 0;
    FOR_EACH_REGISTER (r, candidates) {
        uint64_t distance = distance_to_use(e, e->now.holders[r]) - e->position + 1;
        uint64_t score = e->now.clean >> r & 1 ? 2 * distance : distance;
        if (score <= best) continue;
        best = score;
        victim = r;
    }
    ASSERT(victim != NO_REGISTER);
    store_if_dirty(e, victim);
    unbind(e, victim);
    return victim;
}

Register preferred_for(const Emitter *e, const Node *node) {
    const Value *value = value_of(e, node);
    const Assignment *entry = value->phi ? info_of(e, value->phi->block)->entry : NULL;
    FOR_EACH_REGISTER (r, entry ? entry->taken : 0)
        if (entry->holders[r] == value->phi) return r;
    /* A value that is loaded again in a loop had best be where the header expects it. */
    entry = e->block->loop ? info_of(e, e->block->loop->header)->entry : NULL;
    FOR_EACH_REGISTER (r, entry ? entry->taken : 0)
        if (entry->holders[r] == node) return r;
    return value->hint;
}

static bool is_in(RegisterSet set, Register r) { return r != NO_REGISTER && set >> r & 1; }

static Register take(Emitter *e, Type type, Register preferred) {
    RegisterSet allowed = registers_for(type) & ~e->locked, free = allowed & ~e->now.taken;
    const Assignment *entry = e->block->loop ? info_of(e, e->block->loop->header)->entry : NULL;
    RegisterSet unclaimed = entry && free & ~entry->taken ? free & ~entry->taken : free;
    Register r = is_in(free, preferred) ? preferred : free ? __builtin_ctz(unclaimed) : evict(e, allowed);
    e->locked |= 1u << r;
    return r;
}

Register temporary(Emitter *e, Type type) { return take(e, type, NO_REGISTER); }

void load_constant(Emitter *e, Register r, Node *node) {
    if (node->op == IR_OBJECT) {
        node->object->is_used = true;
        asm_load(e->a, DWORD, r, at_address(node->object->slot));
    } else if (!register_is_float(r)) {
        asm_load_constant(e->a, r, type_is_wide(node->type) ? node->bits : (uint32_t)node->bits);
        note_constant(e, node);
    } else if (node->bits) {
        asm_load_constant(e->a, R11, node->bits);
        asm_load(e->a, width_of(node), r, in_register(R11));
    } else {
        asm_op(e->a, DWORD, X_XORPS, r, in_register(r));
    }
}

void load_value(Emitter *e, Register r, Node *node) {
    if (op_has(node->op, FLOATS))
        load_constant(e, r, node);
    else
        asm_load(e->a, width_of(node), r, location_of(e, node));
}

/* Inputs that are in registers must not be evicted to make room for the others. */
void lock_inputs(Emitter *e, const Node *node) {
    for (uint32_t i = 0; i < MIN(node->input_count, 4); i++)
        if (value_of(e, node->inputs[i])->reg != NO_REGISTER) e->locked |= 1u << value_of(e, node->inputs[i])->reg;
}

Register use(Emitter *e, Node *node) {
    Register r = value_of(e, node)->reg;
    if (r != NO_REGISTER) {
        e->locked |= 1u << r;
        return r;
    }
    bool floats = op_has(node->op, FLOATS);
    r = take(e, node->type, floats ? NO_REGISTER : preferred_for(e, node));
    load_value(e, r, node);
    if (!floats) bind(e, r, node, true);
    return r;
}

/* A value that is needed again soon gets a register, if one is free. */
Operand use_anywhere(Emitter *e, Node *node) {
    const Value *value = value_of(e, node);
    if (op_has(node->op, FLOATS) || value->reg != NO_REGISTER) return in_register(use(e, node));
    next_use(e, node);
    bool is_needed_soon = value->uses && value->uses->next && value->uses->next->position < e->position + 8;
    return is_needed_soon && registers_for(node->type) & ~e->now.taken & ~e->locked ? in_register(use(e, node))
                                                                                    : slot_of(e, node);
}

Register define_apart(Emitter *e, const Node *node) {
    e->result = take(e, node->type, preferred_for(e, node));
    return e->result;
}

Register define(Emitter *e, const Node *node) {
    RegisterSet dying = 0;
    for (uint32_t i = 0; i < MIN(node->input_count, 4); i++) {
        Register r = value_of(e, node->inputs[i])->reg;
        if (r != NO_REGISTER && !outlives_node(e, node->inputs[i])) dying |= 1u << r & registers_for(node->type);
    }
    Register preferred = preferred_for(e, node),
             first = node->input_count ? value_of(e, node->inputs[0])->reg : NO_REGISTER;
    bool is_free = is_in(registers_for(node->type) & ~e->now.taken & ~e->locked, preferred);
    if (is_free || !dying) return define_apart(e, node);
    e->result = is_in(dying, preferred) ? preferred : is_in(dying, first) ? first : __builtin_ctz(dying);
    return e->result;
}
