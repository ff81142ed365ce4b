#include "jit/history.h"

#include "base/vector.h"

typedef struct {
    Lifetime *lifetime;
    ReceiverCounts *counts;
} ReceiverNote;

static Lock lock; /* Guards the adding of notes, and this list. */
static VECTOR(ReceiverNote) receiver_notes;

static Lifetime *lifetime_of(const MethodBody *body) { return body->method->holder->lifetime; }

CompileHistory *history_of(MethodBody *body) {
    if (!LOAD_ACQUIRE(body->history))
        COMPARE_AND_SET(body->history, NULL, ARENA_NEW(&lifetime_of(body)->arena, CompileHistory));
    return body->history;
}

uint32_t *history_cells(const MethodBody *body, int bci, NoteKind kind) {
    const CompileHistory *history = LOAD_ACQUIRE(body->history);
    for (Note *note = history ? LOAD_ACQUIRE(history->notes) : NULL; note; note = note->next)
        if (note->bci == bci && note->kind == kind) return note->cells;
    return NULL;
}

uint32_t *history_make_cells(MethodBody *body, int bci, NoteKind kind, size_t bytes) {
    CompileHistory *history = history_of(body);
    LOCK_SCOPE(&lock);
    uint32_t *cells = history_cells(body, bci, kind);
    if (cells) return cells;
    Note *note = arena_allocate(&lifetime_of(body)->arena, offsetof(Note, cells) + bytes);
    note->next = history->notes;
    note->bci = (uint16_t)bci;
    note->kind = kind;
    STORE_RELEASE(history->notes, note);
    /* The compiler can outlast the class that it works on. */
    if (kind == NOTE_RECEIVERS && !lifetime_of(body)->is_dead)
        VECTOR_PUSH(&receiver_notes, ((ReceiverNote){lifetime_of(body), (ReceiverCounts *)note->cells}));
    return note->cells;
}

void history_record_trap(MethodBody *body, int bci, TrapReason reason) {
    __atomic_fetch_or(history_make_cells(body, bci, NOTE_TRAPS, sizeof(uint32_t)), 1u << reason, __ATOMIC_RELAXED);
}

bool history_has_trapped(const MethodBody *body, int bci, TrapReason reason) {
    const uint32_t *reasons = history_cells(body, bci, NOTE_TRAPS);
    return reasons && LOAD_RELAXED(*reasons) >> reason & 1;
}

static void forget_dead_receivers(ReceiverCounts *counts) {
    for (int i = 0; i < PROFILED_RECEIVERS; i++) {
        const Class *type = meta_pointer(counts->rows[i].type);
        if (type && type->lifetime->is_dead) counts->rows[i].type = counts->rows[i].count = 0;
    }
}

void history_forget_dead_classes(void) {
    LOCK_SCOPE(&lock);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < receiver_notes.count; i++) {
        ReceiverNote note = receiver_notes.items[i];
        forget_dead_receivers(note.counts);
        if (!note.lifetime->is_dead) receiver_notes.items[kept++] = note;
    }
    receiver_notes.count = kept;
}
