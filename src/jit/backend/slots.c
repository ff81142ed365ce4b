/* Spill placement and spill slots.
 *
 * A spilled value is stored once, at its definition, unless the allocator's own stores run less often than that.
 * It has its slot wherever it is live. In SSA form a value conflicts only with those that are live at its definition,
 * so one walk finds the slots. A phi shares that of its inputs where it can, and the busiest slots lie nearest to
 * the frame pointer, where their addresses are shortest. */
#include "jit/backend/low_ir.h"

#include <stdlib.h>

#define SLOTS_SEARCHED 48

typedef struct {
    uint32_t busy_until; /* A position. */
    uint32_t words, number;
    float weight;
} SpillSlot;

typedef struct {
    LowIr *ir;
    VECTOR(SpillSlot) slots;
    Nodes spilled;
    uint32_t position, block_end, cursor;
} Slots;

static bool is_free(const Slots *s, int32_t slot, uint32_t words) {
    return slot != NO_SLOT && s->slots.items[slot].busy_until < s->position && s->slots.items[slot].words == words;
}

/* The slot of a value that this one is copied from or to. Before a phi has its own, it holds that of an input. */
static int32_t related_slot(const Slots *s, const Node *node, uint32_t words) {
    const Value *value = value_of(s->ir, node);
    if (is_free(s, value->slot, words)) return value->slot;
    for (uint32_t i = 0; node->op == IR_PHI && i < node->input_count; i++)
        if (is_free(s, value_of(s->ir, node->inputs[i])->slot, words)) return value_of(s->ir, node->inputs[i])->slot;
    int32_t slot = value->leader && value->leader->op == IR_PHI ? value_of(s->ir, value->leader)->slot : NO_SLOT;
    return is_free(s, slot, words) ? slot : NO_SLOT;
}

static int32_t free_slot(Slots *s, uint32_t words) {
    uint32_t count = s->slots.count;
    for (uint32_t i = 0; i < MIN(count, SLOTS_SEARCHED); i++) {
        int32_t slot = (int32_t)(count <= SLOTS_SEARCHED ? i : s->cursor++ % count);
        if (is_free(s, slot, words)) return slot;
    }
    VECTOR_PUSH_IN(s->ir->g->arena, &s->slots, ((SpillSlot){.words = words, .number = count}));
    return (int32_t)count;
}

/* A result is stored after its instruction, so it may take the slot of a value that dies there. */
static void occupy(Slots *s, const Value *value, uint32_t dies_at) {
    s->slots.items[value->slot].busy_until =
        MAX(s->position, dies_at == LIVES_ON ? s->block_end : dies_at / 2 - !!dies_at);
}

static void define(Slots *s, Node *node) {
    Value *value = value_of(s->ir, node);
    if (!value->is_spilled) return;
    value->is_stored_at_once = value->is_defined_in_slot || value->store_cost >= 0.9f * node->block->frequency;
    uint32_t words = type_is_vector(node->type) ? (uint32_t)type_bytes(node->type) / sizeof(Slot) : 1;
    value->slot = related_slot(s, node, words);
    if (value->slot == NO_SLOT) value->slot = free_slot(s, words);
    occupy(s, value, value->dies_at_home);
    s->slots.items[value->slot].weight += node->block->frequency;
    VECTOR_PUSH_IN(s->ir->g->arena, &s->spilled, node);
    Value *phi = value->leader && value->leader->op == IR_PHI ? value_of(s->ir, value->leader) : NULL;
    if (phi && phi->is_spilled && phi->slot == NO_SLOT) phi->slot = value->slot;
}

static int by_falling_weight(const void *a, const void *b) {
    const SpillSlot *x = a, *y = b;
    return x->weight != y->weight ? (x->weight < y->weight ? 1 : -1) : (int)x->number - (int)y->number;
}

/* Slots lie downwards, so a wide one goes by its last word, which has the lowest address. */
static void lay_out(Slots *s) {
    LowIr *ir = s->ir;
    if (ir->c->task.mode == MODE_OPTIMIZED && s->slots.count) {
        FOR_EACH (block, ir->g->flow)
            for (uint32_t p = low_block(ir, block)->first_position; p <= low_block(ir, block)->last_position; p++)
                FOR_EACH_INPUT (input, &ir->instructions[p])
                    if (value_of(ir, input->value)->is_spilled)
                        s->slots.items[value_of(ir, input->value)->slot].weight += block->frequency;
        qsort(s->slots.items, s->slots.count, sizeof(SpillSlot), by_falling_weight);
    }
    int32_t *places = ARENA_ARRAY(ir->g->arena, int32_t, s->slots.count);
    FOR_EACH (slot, s->slots) {
        ir->slot_count += slot.words;
        places[slot.number] = (int32_t)ir->slot_count - 1;
    }
    FOR_EACH (node, s->spilled) value_of(ir, node)->slot = places[value_of(ir, node)->slot];
}

void assign_slots(LowIr *ir) {
    Slots s = {.ir = ir};
    FOR_EACH (block, ir->g->flow) {
        const LowBlock *low = low_block(ir, block);
        s.position = low->first_position;
        s.block_end = low->last_position;
        FOR_EACH (live, low->live_in)
            if (value_of(ir, live.value)->is_spilled) occupy(&s, value_of(ir, live.value), live.dies_at);
        FOR_EACH (node, low->arrivals) define(&s, node);
        while (++s.position < low->last_position)
            if (ir->instructions[s.position].result_kind) define(&s, ir->instructions[s.position].node);
    }
    lay_out(&s);
}
