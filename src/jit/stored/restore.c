/* From a record to code for this run. */
#include "arch/assembler.h"
#include "arch/code_sync.h"
#include "cache/records.h"
#include "heap/roots.h"
#include "jit/compiler.h"
#include "jit/history.h"
#include "jit/queries/machine.h"
#include "jit/stored/reading.h"
#include "runtime/exceptions.h"

#include <string.h>

typedef struct {
    Reader *r;
    Code draft;
    VECTOR(MetaRef) roots;
} Restorer;

typedef struct {
    uint32_t end;
    ReferentKind kind;
    uint64_t value;
} Patch;

static const void *take_raw(Reader *r, uint32_t *count, size_t item_bytes) {
    *count = take(r);
    r->cursor += *count * item_bytes;
    return r->cursor - *count * item_bytes;
}

static Ref *slot_for(Restorer *s, FoundObject *found) {
    if (found->slot) return found->slot;
    found->slot = root_add(&found->owner->roots, found->object);
    VECTOR_PUSH_IN(s->r->arena, &s->roots, meta_ref(found->slot));
    return found->slot;
}

static uint64_t take_referent(Restorer *s, ReferentKind kind) {
    Reader *r = s->r;
    switch (kind) {
    case REFERENT_CLASS: return meta_ref(take_class(r));
    case REFERENT_CLASS_HASH: return take_class(r)->hash;
    case REFERENT_METHOD: return meta_ref(take_method(r));
    case REFERENT_ROOT: return meta_ref(slot_for(s, take_object(r)));
    case REFERENT_COUNTDOWN: return meta_ref(&s->draft.body->history->countdown[s->draft.mode]);
    case REFERENT_STUB: return (uintptr_t)stub_numbered(take(r));
    default: return (uintptr_t)library_start + take(r);
    }
}

static void take_assumptions(Reader *r, Code *draft) {
    draft->dependent_count = take(r);
    draft->dependents = ARENA_ARRAY(r->arena, Dependent, draft->dependent_count + r->inlined_classes.count);
    for (Dependent *d = draft->dependents; d < draft->dependents + draft->dependent_count; d++) {
        d->kind = take(r);
        d->type = take_class(r);
        if (d->kind == ASSUMES_TARGET) {
            d->method = take_method(r);
            d->target = take_method(r);
        }
    }
    if (!compiler_lists_inlined_classes) return;
    FOR_EACH (type, r->inlined_classes)
        draft->dependents[draft->dependent_count++] = (Dependent){.kind = ASSUMES_VERSION, .type = type};
}

static void take_tables(Restorer *s) {
    Reader *r = s->r;
    Code *draft = &s->draft;
    draft->referent_count = take(r);
    MetaRef *referents = ARENA_ARRAY(r->arena, MetaRef, draft->referent_count);
    for (uint32_t i = 0; i < draft->referent_count; i++) referents[i] = (MetaRef)take_referent(s, take(r));
    draft->referents = referents;
    draft->position_count = take(r);
    Position *positions = ARENA_ARRAY(r->arena, Position, draft->position_count);
    for (Position *position = positions; position < positions + draft->position_count; position++) {
        position->body = meta_ref(take_body(r));
        position->bci = (uint16_t)take(r);
        position->caller = (uint16_t)(take(r) - 1);
    }
    draft->positions = positions;
    draft->safepoints = take_raw(r, &draft->safepoint_count, sizeof(Safepoint));
    draft->data = take_raw(r, &draft->data_bytes, 1);
}

static void list_mortal_classes(const Reader *r, Code *draft) {
    draft->classes = ARENA_ARRAY(r->arena, MetaRef, r->classes.count);
    FOR_EACH (type, r->classes) {
        bool is_covered = type->lifetime->is_permanent;
        for (uint32_t i = 0; i < draft->class_count && !is_covered; i++)
            is_covered = ((Class *)meta_pointer(draft->classes[i]))->lifetime == type->lifetime;
        if (!is_covered) draft->classes[draft->class_count++] = meta_ref(type);
    }
}

static void apply(Patch patch, uint8_t *start) {
    uint8_t *end = start + patch.end;
    if (patch.kind == REFERENT_STUB) return code_field_write(end, FIELD_DISTANCE, patch.value - (uintptr_t)end);
    code_field_write(end, patch.kind == REFERENT_FUNCTION ? FIELD_POINTER : FIELD_WORD, patch.value);
}

static Code *take_code(Reader *r, MethodBody *body, int32_t osr_bci) {
    Restorer s = {.r = r, .draft = {.body = body, .osr_bci = osr_bci}};
    Code *draft = &s.draft;
    history_of(body);
    draft->mode = (uint8_t)take(r);
    draft->has_countdown = take(r);
    draft->lacks_program_numbers = take(r);
    draft->work = take(r);
    draft->frame_bytes = take(r);
    take_assumptions(r, draft);
    take_tables(&s);
    const uint8_t *instructions = take_raw(r, &draft->bytes, 1);
    uint32_t patch_count = take(r);
    Patch *patches = ARENA_ARRAY(r->arena, Patch, patch_count);
    for (Patch *patch = patches; patch < patches + patch_count; patch++) {
        patch->end = take(r);
        patch->kind = take(r);
        patch->value = take_referent(&s, patch->kind);
    }
    list_mortal_classes(r, draft);
    draft->roots = s.roots.items;
    draft->root_count = s.roots.count;
    Code *code = code_new(draft);
    if (!code) {
        code_release_roots(draft);
        return NULL;
    }
    memcpy(code->start, instructions, code->bytes);
    for (uint32_t i = 0; i < patch_count; i++) apply(patches[i], code->start);
    arch_code_written(code->start, code->bytes);
    return code;
}

/* Baseline code is replaced if it matters, so it need not be the best that this machine could have. */
static bool suits_machine(Reader *r, int version) {
    MachineReads reads = {.asked = read_number(&r->cursor)};
    reads.granted = read_number(&r->cursor);
    return machine_suits(reads, version >= VERSION_FIRST_OPTIMIZED);
}

Code *restore_code(Thread *t, MethodBody *body, int32_t osr_bci, int version, InstructionLinker *link) {
    SCRATCH_ARENA(scratch);
    uint64_t key = stored_key(body, osr_bci, version);
    Reader r = {.t = t, .arena = &scratch, .link = link, .cursor = TRY(record_read(&scratch, key).data)};
    if (suits_machine(&r, version) && premises_hold(&r) && r.bodies.items[0] == body)
        return take_code(&r, body, osr_bci);
    ASSERT(!exception_is_pending(t));
    record_refuse(key);
    return NULL;
}
