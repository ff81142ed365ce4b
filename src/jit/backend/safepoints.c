/* Writes the records of model/code.h for each place where the code can stop. The frame state says where
 * deoptimization finds each local and operand. A call also has an OopMap: the registers and spill slots that hold
 * references, which the collector must update. */
#include "jit/backend/target.h"
#include "jit/history.h"
#include "model/bindings.h"

#include <string.h>

static void write_number(Emitter *e, uint64_t number) { put_number(e->g->arena, &e->data, number); }

static uint32_t number_referent(Emitter *e, FixupKind kind, const void *target) {
    FOR_EACH (referent, e->c->referents)
        if (referent.target == target) return referent_index;
    VECTOR_PUSH_IN(e->g->arena, &e->c->referents, ((Fixup){.kind = kind, .target = target}));
    return e->c->referents.count - 1;
}

uint16_t position_of(Emitter *e, Place *place) {
    if (!place) return NO_POSITION;
    if (!place->number) {
        Position position = {meta_ref(place->body), place->bci, position_of(e, place->caller)};
        VECTOR_PUSH_IN(e->g->arena, &e->positions, position);
        place->number = e->positions.count;
    }
    return (uint16_t)(place->number - 1);
}

/* Drops the record that has just been written at `start` if it equals the one at `*earlier` - 1. Returns its offset. */
static uint32_t share_record(Emitter *e, uint32_t start, uint32_t *earlier) {
    uint32_t bytes = e->data.count - start;
    if (*earlier && *earlier - 1 + bytes <= start &&
        !memcmp(e->data.items + *earlier - 1, e->data.items + start, bytes))
        e->data.count = start;
    else
        *earlier = start + 1;
    return *earlier - 1;
}

/* A phi that is stored at once is stored after its block's poll. */
static bool awaits_store(const Emitter *e, const Node *node) {
    const Node *current = e->instruction->node;
    return current->op == IR_POLL && node->block == current->block && !value_of(e->ir, node)->is_defined_in_slot;
}

static void write_value(Emitter *e, Node *node) {
    const Value *value = value_of(e->ir, node);
    if (node->op == IR_REMOVED) return write_number(e, (node->removed->encoded - 1) * 4ull + VALUE_REMOVED);
    if (node->op == IR_OBJECT) {
        node->object->is_used = true;
        return write_number(e, number_referent(e, FIXUP_DATA, node->object->slot) * 4ull + VALUE_ROOT);
    }
    if (!is_constant(node)) {
        /* A slot makes for fewer different records. */
        bool is_in_slot = type_is_vector(node->type) || (value->is_stored_at_once && !awaits_store(e, node));
        Register r = is_in_slot ? NO_REGISTER : snapshot_find(e->instruction->registers, node);
        ASSERT(r != NO_REGISTER || value->is_spilled);
        return write_number(e,
                            (uint64_t)(r == NO_REGISTER ? FIRST_SLOT_LOCATION + value->slot : r) * 4 + VALUE_LOCATION);
    }
    write_number(e, (node->bits != 0) * 4u + VALUE_BITS);
    if (node->bits) write_number(e, type_is_wide(node->type) ? (uint64_t)node->bits : (uint32_t)node->bits);
}

/* Within one state an allocation always has the same contents, and so the same record. That is its identity. */
static void write_removed_objects(Emitter *e, Node *const *values, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        const Node *node = values[i];
        if (node->op != IR_REMOVED) continue;
        write_removed_objects(e, node->inputs, node->input_count);
        RemovedObject *object = node->removed;
        uint32_t start = e->data.count;
        write_number(e, number_referent(e, FIXUP_CLASS, object->type));
        write_number(e, (uint32_t)object->length);
        write_number(e, (uint64_t)node->inputs[0]->bits);
        write_number(e, object->fields.count);
        FOR_EACH (field, object->fields) {
            write_number(e, (uint32_t)field.offset);
            write_number(e, (uint8_t)field.letter);
            write_value(e, node->inputs[field_index + 1]);
        }
        share_record(e, start, &object->encoded);
    }
}

static uint32_t write_state(Emitter *e, State *state) {
    uint32_t caller = state->caller ? write_state(e, state->caller) + 1 : 0;
    write_removed_objects(e, state->values, state->count);
    uint32_t start = e->data.count, written = 0;
    write_number(e, caller);
    write_number(e, position_of(e, state->place));
    write_number(e, state->resumption);
    write_number(e, state->operand_count);
    write_value(e, state->values[0]);
    /* A slot that is left out is zero. */
    for (uint32_t i = 1; i < state->count; i++) written += !is_constant_equal(state->values[i], 0);
    write_number(e, written);
    for (uint32_t i = 1; i < state->count; i++) {
        if (is_constant_equal(state->values[i], 0)) continue;
        write_number(e, state->slots[i]);
        write_value(e, state->values[i]);
    }
    return share_record(e, start, &state->encoded);
}

static uint32_t words_of(const Node *node) {
    return type_is_vector(node->type) ? type_bytes(node->type) / sizeof(Slot) : 1;
}

/* A continuation saves only these slots and those with references. */
static Numbers list_plain_slots(Emitter *e) {
    Numbers list = {0};
    uint32_t count = 0;
    FOR_EACH (node, e->spilled) count += node->type == TYPE_REF ? 0 : words_of(node);
    put_number(e->g->arena, &list, count);
    FOR_EACH (node, e->spilled)
        for (uint32_t word = 0; node->type != TYPE_REF && word < words_of(node); word++)
            put_number(e->g->arena, &list,
                       ((uint64_t)value_of(e->ir, node)->slot - word) * 2 + (type_bytes(node->type) > 4));
    return list;
}

static void drop_dead_slots(Emitter *e) {
    uint32_t kept = 0, time = 2 * (uint32_t)(e->instruction - e->ir->instructions);
    FOR_EACH (node, e->spilled)
        if (value_of(e->ir, node)->dies_at > time) e->spilled.items[kept++] = node;
    e->spilled.count = kept;
}

static bool slot_is_valid(const Emitter *e, const Node *node) {
    if (value_of(e->ir, node)->is_stored_at_once && !awaits_store(e, node)) return true;
    Register r = snapshot_find(e->instruction->registers, node);
    return r == NO_REGISTER || has_register(e->instruction->registers->clean, r);
}

PendingSafepoint describe_call(Emitter *e, const Node *node) {
    if (e->is_trial) return (PendingSafepoint){0};
    PendingSafepoint pending = {.safepoint = {.data = write_state(e, node->state),
                                              .position = position_of(e, node->state->place),
                                              .kind = node->on_exception,
                                              .reason = node->reason}};
    if (node->on_exception == SAFEPOINT_LANDS) pending.landing_pad = label_of(e, node->block->successors.items[1]);
    Node *const *holder = e->instruction->registers->holders;
    FOR_EACH_REGISTER (r, e->instruction->registers->taken)
        if ((*holder++)->type == TYPE_REF) pending.references |= only_register(r);
    drop_dead_slots(e);
    pending.slot_bits = arena_allocate(e->g->arena, e->ir->slot_count / 8 + 1);
    FOR_EACH (value, e->spilled) {
        if (value->type != TYPE_REF || !slot_is_valid(e, value)) continue;
        uint32_t slot = (uint32_t)value_of(e->ir, value)->slot;
        pending.slot_bits[slot / 8] |= (uint8_t)(1 << slot % 8);
        pending.slot_bytes = MAX(pending.slot_bytes, slot / 8 + 1);
    }
    if (binding_exists(Continuation_enter)) pending.plain_slots = list_plain_slots(e);
    return pending;
}

void add_safepoint(Emitter *e, PendingSafepoint pending) {
    pending.safepoint.pc += e->a->size;
    if (!e->is_trial) VECTOR_PUSH_IN(e->g->arena, &e->safepoints, pending);
}

static Safepoint describe_trap(Emitter *e, const Node *node, TrapReason reason) {
    if (e->is_trial) return (Safepoint){0};
    uint32_t state = write_state(e, node->state);
    return (Safepoint){.data = state,
                       .position = position_of(e, node->place ? node->place : node->state->place),
                       .kind = SAFEPOINT_TRAP,
                       .reason = reason};
}

static void call_trap_stub(Emitter *e, PendingSafepoint pending) {
    save_vectors(e);
    target_call_stub(e, stubs.trap);
    add_safepoint(e, pending);
}

static void emit_trap_path(Emitter *e, SlowPath *path) { call_trap_stub(e, path->safepoint); }

void emit_trap(Emitter *e, const Node *node) {
    call_trap_stub(e, (PendingSafepoint){.safepoint = describe_trap(e, node, node->reason)});
}

Label *trap_label(Emitter *e, const Node *node) {
    SlowPath *path = slow_path(e, node, emit_trap_path);
    path->safepoint.safepoint = describe_trap(e, node, node->reason);
    return path->entry;
}

void expect_fault(Emitter *e, const Node *node) {
    if (!node->checks_null && !(node_is_access(node) && node->state)) return;
    PendingSafepoint pending = {.safepoint =
                                    describe_trap(e, node, node->checks_null ? node->null_reason : node->reason)};
    pending.safepoint.pc = 1;
    add_safepoint(e, pending);
}

static void write_call_records(Emitter *e) {
    uint32_t previous = 0;
    for (uint32_t i = 0; i < e->safepoints.count; i++) {
        PendingSafepoint *pending = &e->safepoints.items[i];
        if (pending->safepoint.kind == SAFEPOINT_TRAP) continue;
        uint32_t start = e->data.count;
        write_number(e, pending->safepoint.data);
        if (pending->landing_pad) write_number(e, pending->landing_pad->bound - 1);
        write_number(e, pending->references);
        write_number(e, pending->slot_bytes);
        for (uint32_t j = 0; j < pending->slot_bytes; j++) VECTOR_PUSH_IN(e->g->arena, &e->data, pending->slot_bits[j]);
        FOR_EACH (byte, pending->plain_slots) VECTOR_PUSH_IN(e->g->arena, &e->data, byte);
        pending->safepoint.data = share_record(e, start, &previous);
    }
}

static void note_fixups_of_assembler(Emitter *e) {
    Arena *arena = e->g->arena;
    FOR_EACH (relocation, e->a->relocations)
        VECTOR_PUSH_IN(arena, &e->c->fixups, ((Fixup){relocation.end, FIXUP_STUB, relocation.target}));
    FOR_EACH (end, e->a->absolute_ends)
        VECTOR_PUSH_IN(arena, &e->c->fixups,
                       ((Fixup){end, FIXUP_DATA, meta_pointer(code_field_word(e->a->bytes + end))}));
}

/* engine/stale_profiles.c finds the inlined methods by their positions, and one with no safepoint has none so far. */
static void add_positions_of_profiled_bodies(Emitter *e) {
    Table placed = {0};
    FOR_EACH (position, e->positions) table_put(&placed, meta_pointer(position.body), e);
    FOR_EACH (body, e->c->bodies)
        if (history_has_counts(body) && !table_get(&placed, body)) position_of(e, &(Place){.body = body});
    table_free(&placed);
}

Code *assemble_code(Emitter *e) {
    Compilation *c = e->c;
    if (c->task.mode == MODE_OPTIMIZED) add_positions_of_profiled_bodies(e);
    if (e->positions.count >= NO_POSITION) {
        c->is_over_budget = true;
        return NULL;
    }
    write_call_records(e);
    write_locations(e);
    note_fixups_of_assembler(e);
    VECTOR(MetaRef) roots = {0}, classes = {0}, referents = {0};
    FOR_EACH (node, c->objects)
        if (node->object->is_owned && node->object->is_used)
            VECTOR_PUSH_IN(&c->arena, &roots, meta_ref(node->object->slot));
    FOR_EACH (type, c->classes) VECTOR_PUSH_IN(&c->arena, &classes, meta_ref(type));
    FOR_EACH (referent, c->referents) VECTOR_PUSH_IN(&c->arena, &referents, meta_ref(referent.target));
    Safepoint *safepoints = ARENA_ARRAY(&c->arena, Safepoint, e->safepoints.count);
    FOR_EACH (pending, e->safepoints) safepoints[pending_index] = pending.safepoint;
    Code *code = code_new(&(Code){.body = c->task.body,
                                  .bytes = e->a->size,
                                  .frame_bytes = e->frame_bytes,
                                  .id = c->task.id,
                                  .osr_bci = c->task.osr_bci,
                                  .mode = c->task.mode,
                                  .has_countdown = c->task.has_countdown,
                                  .has_old_profile = c->has_old_profile,
                                  .safepoint_count = e->safepoints.count,
                                  .position_count = e->positions.count,
                                  .data_bytes = e->data.count,
                                  .dependent_count = c->assumptions.count,
                                  .root_count = roots.count,
                                  .class_count = classes.count,
                                  .referent_count = referents.count,
                                  .safepoints = safepoints,
                                  .positions = e->positions.items,
                                  .data = e->data.items,
                                  .dependents = c->assumptions.items,
                                  .roots = roots.items,
                                  .classes = classes.items,
                                  .referents = referents.items});
    if (code) assembler_copy_to(e->a, code->start);
    return code;
}
