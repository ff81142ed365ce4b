/* The code of the barriers in jit/barriers.h. Before a store, the SATB barrier (snapshot at the beginning) hands the
 * old value to the collector if marking is under way. After it, the card mark tells the next minor collection where
 * to look for references to young objects. The field barrier does that for reference counting, before the store. */
#include "heap/barrier.h"
#include "jit/backend/instructions.h"
#include "jit/barriers.h"

#define LARGEST_SCALE 3 /* Of an index in an address, as a shift. */

void select_barrier(Selector *s, const Node *node) {
    if (node->barrier != BARRIER_CARD) need_runtime(s);
    if (node->input_count > 1) select_address(s, node);
}

/* A store that has still to check its object for null does that itself. */
static void skip_if_null(Emitter *e, SlowPath *path) {
    const Node *node = path->node;
    if (!node->tests_non_null) asm_jump_if_zero(e->a, DWORD, location_of(e, node->inputs[0]), true, &path->exit);
}

static void call_and_go_on(Emitter *e, SlowPath *path, RuntimeCall call) {
    save_vectors(e);
    target_call_stub(e, stubs.runtime[call]);
    restore_vectors(e);
    asm_jump(e->a, CC_ALWAYS, &path->exit);
}

static void keep_alive(Emitter *e, SlowPath *path) {
    const Node *node = path->node;
    if (barriers[node->barrier].takes_result) {
        load_value(e, SCRATCH, node->inputs[0]);
    } else {
        skip_if_null(e, path);
        asm_load(e->a, DWORD, SCRATCH, address_of(e, node, SCRATCH));
    }
    call_and_go_on(e, path, RUNTIME_KEEP_ALIVE);
}

static void load_referent(Emitter *e, SlowPath *path) {
    load_value(e, SCRATCH, path->node->inputs[0]);
    asm_load_constant(e->a, SECOND_SCRATCH, path->node->barrier == BARRIER_REFERENT);
    call_and_go_on(e, path, RUNTIME_LOAD_REFERENT);
}

static Operand satb_card(Emitter *e) {
    if (!card_table_is_near())
        asm_load(e->a, QWORD, SCRATCH, THREAD_FIELD(card_table));
    else if (HAS_MEMORY_OPERANDS)
        return at_address(&card_table[SATB_CARD]);
    else
        asm_load_constant(e->a, SCRATCH, (intptr_t)card_table);
    return at(SCRATCH, SATB_CARD);
}

static void emit_if_marking(Emitter *e, const Node *node) {
    SlowPath *path = slow_path(e, node, barriers[node->barrier].takes_base ? load_referent : keep_alive);
    asm_jump_if_zero(e->a, BYTE, satb_card(e), false, path->entry);
    asm_bind(e->a, &path->exit);
}

static void log_group(Emitter *e, SlowPath *path) {
    asm_load_shifted(e->a, SHIFT_SHR, SECOND_SCRATCH, SCRATCH, 32);
    call_and_go_on(e, path, RUNTIME_LOG_GROUP);
}

static void emit_if_armed(Emitter *e, const Node *node) {
    SlowPath *path = slow_path(e, node, log_group);
    skip_if_null(e, path);
    asm_op(e->a, QWORD, X_LEA, SCRATCH, address_of(e, node, SCRATCH));
    asm_load(e->a, QWORD, SECOND_SCRATCH, THREAD_FIELD(armed_slots));
    asm_shift(e->a, QWORD, SHIFT_SHR, SCRATCH, SLOT_GROUP_SHIFT);
    asm_jump_if_zero(e->a, BYTE, at_indexed(SECOND_SCRATCH, SCRATCH, 0, 0), false, path->entry);
    asm_bind(e->a, &path->exit);
}

static Operand card_at_scratch(void) { return at(SCRATCH, card_table_is_near() ? (int32_t)(intptr_t)card_table : 0); }

static void dirty_card(Emitter *e, SlowPath *path) {
    asm_load(e->a, DWORD, SECOND_SCRATCH, address_of(e, path->node, SECOND_SCRATCH));
    asm_call_to(e->a, stubs.dirty_card);
    asm_jump(e->a, CC_ALWAYS, &path->exit);
}

/* The slot's address is computed in the largest units that keep the sum exact. */
static void load_card_number(Emitter *e, const Node *node) {
    bool has_index = !is_constant_equal(node->inputs[1], 0);
    int unit = has_index ? node->access.shift : REF_SHIFT, scale = REF_SHIFT - unit;
    Register base = register_of(e, node->inputs[0]);
    int32_t offset = node->access.offset >> unit;
    Width width = has_index ? QWORD : DWORD;
    if (scale > LARGEST_SCALE) {
        asm_load_shifted(e->a, SHIFT_SHL, SCRATCH, base, scale - LARGEST_SCALE);
        base = SCRATCH;
        scale = LARGEST_SCALE;
    }
    asm_op(e->a, width, X_LEA, SCRATCH,
           has_index ? at_indexed(register_of(e, node->inputs[1]), base, scale, offset) : at(base, offset));
    asm_shift(e->a, width, SHIFT_SHR, SCRATCH, CARD_SHIFT - unit);
}

/* Most stores find their card dirty, as those of young regions are never cleaned. */
static void emit_card_mark(Emitter *e, const Node *node) {
    load_card_number(e, node);
    if (!card_table_is_near()) asm_op(e->a, QWORD, X_ADD, SCRATCH, THREAD_FIELD(card_table));
    SlowPath *path = slow_path(e, node, dirty_card);
    _Static_assert(CARD_CLEAN == 0, "and any other card is dirty");
    asm_jump_if_zero(e->a, BYTE, card_at_scratch(), true, path->entry);
    asm_bind(e->a, &path->exit);
}

void emit_barrier(Emitter *e, const Node *node) {
    if (node->barrier == BARRIER_CARD)
        emit_card_mark(e, node);
    else if (node->barrier == BARRIER_FIELD_LOG)
        emit_if_armed(e, node);
    else
        emit_if_marking(e, node);
}
