/* From a finished compilation to its record. */
#include "arch/assembler.h"
#include "cache/records.h"
#include "heap/barrier.h"
#include "jit/history.h"
#include "jit/queries/machine.h"
#include "jit/stored/writing.h"
#include "link/fingerprints.h"
#include "link/origin.h"

#include <string.h>

static void put_raw(Arena *arena, Numbers *out, const void *data, size_t bytes) {
    while (out->capacity - out->count < bytes) out->items = vector_grow(arena, out->items, &out->capacity, 1);
    if (bytes) memcpy(out->items + out->count, data, bytes);
    out->count += (uint32_t)bytes;
}

static void put_array(Transcript *w, const void *items, uint32_t count, size_t item_bytes) {
    put(w, count);
    put_raw(w->arena, &w->out, items, count * item_bytes);
}

/* Like the functions below, it returns whether the referent can be stored, which here is always. */
static bool put_pair(Transcript *w, ReferentKind kind, uint64_t number) {
    put(w, kind);
    put(w, number);
    return true;
}

static bool put_data(const Compilation *c, const void *address) {
    if (c->task.has_countdown && address == &c->task.body->history->countdown[c->task.mode]) {
        put(c->transcript, REFERENT_COUNTDOWN);
        return true;
    }
    FOR_EACH (node, c->objects)
        if (node->object->slot == address) return put_pair(c->transcript, REFERENT_ROOT, node_index);
    return false;
}

static bool put_stub(Transcript *w, const void *stub) {
    for (uint32_t number = 0; stub_numbered(number); number++)
        if (stub_numbered(number) == stub) return put_pair(w, REFERENT_STUB, number);
    return false;
}

static bool put_referent(const Compilation *c, Fixup fixup) {
    Transcript *w = c->transcript;
    switch (fixup.kind) {
    case FIXUP_CLASS: return put_pair(w, REFERENT_CLASS, number_class(w, fixup.target));
    case FIXUP_CLASS_HASH: return put_pair(w, REFERENT_CLASS_HASH, number_class(w, fixup.target));
    case FIXUP_METHOD:
        put(w, REFERENT_METHOD);
        put_method(w, fixup.target);
        return true;
    case FIXUP_DATA: return put_data(c, fixup.target);
    case FIXUP_STUB: return put_stub(w, fixup.target);
    default:
        put_pair(w, REFERENT_FUNCTION, (uintptr_t)fixup.target - (uintptr_t)library_start);
        return (uintptr_t)fixup.target >= (uintptr_t)library_start &&
               (uintptr_t)fixup.target < (uintptr_t)library_text_end;
    }
}

/* The card table is in the same place in every run that has the record's key. */
static bool stays_in_place(Fixup fixup) { return fixup.target == &card_table[SATB_CARD]; }

/* Catches an emitter that has put an address in an instruction without calling note_fixup. */
static bool has_stray_address(const Compilation *c, const uint8_t *blanked, uint32_t bytes) {
    MetaRef lowest = UINT32_MAX, highest = 0, field;
    FOR_EACH (node, c->graph.addresses) {
        lowest = MIN(lowest, (MetaRef)node->bits);
        highest = MAX(highest, (MetaRef)node->bits);
    }
    for (uint32_t at = 0; at + sizeof field <= bytes; at++) {
        memcpy(&field, blanked + at, sizeof field);
        if (field < lowest || field > highest) continue;
        FOR_EACH (node, c->graph.addresses)
            if (node->bits == field) return true;
    }
    return false;
}

static bool put_instructions(Compilation *c, const Code *code) {
    Transcript *w = c->transcript;
    put_array(w, code->start, code->bytes, 1);
    uint8_t *instructions = w->out.items + w->out.count - code->bytes;
    uint32_t count = 0;
    FOR_EACH (fixup, c->fixups) {
        if (stays_in_place(fixup)) continue;
        CodeField field = fixup.kind == FIXUP_FUNCTION ? FIELD_POINTER
                          : fixup.kind == FIXUP_STUB   ? FIELD_DISTANCE
                                                       : FIELD_WORD;
        code_field_write(instructions + fixup.end, field, 0);
        count++;
    }
    if (has_stray_address(c, instructions, code->bytes)) return false;
    put(w, count);
    FOR_EACH (fixup, c->fixups) {
        if (stays_in_place(fixup)) continue;
        put(w, fixup.end);
        TRY(put_referent(c, fixup));
    }
    return true;
}

/* The versions of classes are premises instead, because most runs need no list of them. */
static bool put_assumptions(const Compilation *c) {
    Transcript *w = c->transcript;
    uint32_t count = 0;
    FOR_EACH (assumption, c->assumptions) count += assumption.kind != ASSUMES_VERSION;
    put(w, count);
    FOR_EACH (assumption, c->assumptions) {
        if (assumption.kind == ASSUMES_VERSION) continue;
        if (assumption.kind == ASSUMES_CALL_SITE) return false;
        put(w, assumption.kind);
        put(w, number_class(w, assumption.type));
        if (assumption.kind == ASSUMES_TARGET) {
            put_method(w, assumption.method);
            put_method(w, assumption.target);
        }
    }
    return true;
}

static bool put_code(Compilation *c, const Code *code) {
    Transcript *w = c->transcript;
    put(w, code->mode);
    put(w, code->has_countdown);
    put(w, c->task.is_for_store);
    put(w, code->work);
    put(w, code->frame_bytes);
    TRY(put_assumptions(c));
    put(w, c->referents.count);
    FOR_EACH (referent, c->referents) TRY(put_referent(c, referent));
    put(w, code->position_count);
    for (const Position *position = code->positions; position < code->positions + code->position_count; position++) {
        put_body(c, meta_pointer(position->body));
        put(w, position->bci);
        put(w, (uint16_t)(position->caller + 1));
    }
    put_array(w, code->safepoints, code->safepoint_count, sizeof(Safepoint));
    put_array(w, code->data, code->data_bytes, 1);
    return put_instructions(c, code);
}

/* A state only rises, so what is initialized now is all that the compiler can have seen as such. */
static bool put_classes(const Transcript *w, Numbers *out) {
    put_number(w->arena, out, w->classes.count);
    FOR_EACH (named, w->classes) {
        const Class *element = class_element(named.type);
        if (class_with_fingerprint(element->fingerprint) != element) return false;
        size_t dimensions = class_is_array(named.type) ? strspn(named.type->name->text, "[") : 0;
        put_number(w->arena, out, dimensions * 2 + (named.has_state_read && class_is_initialized(named.type)));
        put_raw(w->arena, out, &element->fingerprint, sizeof element->fingerprint);
    }
    return true;
}

void store_code(Compilation *c, const Code *code) {
    Transcript *w = c->transcript;
    if (!w || c->has_failed) return;
    put(w, PREMISE_END);
    if (!put_code(c, code)) return;
    /* A guard that has been folded away leaves no other trace of its class. */
    FOR_EACH (node, c->graph.addresses)
        if (node->address_kind == ADDRESS_OF_CLASS) number_class(w, node_address(node));
    Numbers rest = w->out, record = {0};
    w->out = (Numbers){0};
    put(w, c->bodies.count);
    FOR_EACH (body, c->bodies) {
        if (!class_is_from_file(body->method->holder)) return;
        put_method(w, body->method);
    }
    put_number(w->arena, &record, machine_reads().asked);
    put_number(w->arena, &record, machine_reads().granted);
    if (w->has_nameless || !put_classes(w, &record)) return;
    put_raw(w->arena, &record, w->out.items, w->out.count);
    put_raw(w->arena, &record, rest.items, rest.count);
    record_write(stored_key(c->task.body, c->task.osr_bci, c->task.version), (Bytes){record.items, record.count});
}
