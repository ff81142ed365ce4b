#include "jit/history.h"

#include "base/vector.h"

#include <string.h>

enum { TRAPS_OF_THIS_RUN, TRAPS_OF_EARLIER_RUNS, TRAP_CELLS };

typedef struct {
    Lifetime *lifetime;
    ReceiverCounts *counts;
} ReceiverNote;

#define CONTEXT_BUCKETS 16

typedef struct ContextNote {
    struct ContextNote *next;
    Context context;
    uint16_t cell_count;
    uint8_t kind;
    uint32_t cells[];
} ContextNote;

static CompileHistoryLock lock; /* Guards the adding of notes, and this list. */
static VECTOR(ReceiverNote) receiver_notes;

static Lifetime *lifetime_of(const MethodBody *body) { return pool_lifetime(body->pool); }

CompileHistory *history_of(MethodBody *body) {
    if (!LOAD_ACQUIRE(body->history))
        COMPARE_AND_SET(body->history, NULL, ARENA_NEW(&lifetime_of(body)->arena, CompileHistory));
    return body->history;
}

static Note *find_note(const MethodBody *body, int bci, NoteKind kind) {
    HISTORY_FOR_EACH_NOTE(body, note) {
        if (note->bci == bci && note->kind == kind) return note;
    }
    return NULL;
}

uint32_t *history_cells(const MethodBody *body, int bci, NoteKind kind) {
    Note *note = find_note(body, bci, kind);
    return note ? note->cells : NULL;
}

/* The compiler can outlast the class that it works on. */
static void list_receivers(const MethodBody *body, uint32_t *cells) {
    if (!lifetime_of(body)->is_dead)
        VECTOR_PUSH(&receiver_notes, ((ReceiverNote){lifetime_of(body), (ReceiverCounts *)cells}));
}

static Note *add_note(MethodBody *body, int bci, NoteKind kind, size_t bytes) {
    CompileHistory *history = history_of(body);
    Note *note = arena_allocate(&lifetime_of(body)->arena, offsetof(Note, cells) + bytes);
    note->next = history->notes;
    note->bci = (uint16_t)bci;
    note->cell_count = (uint16_t)(bytes / sizeof *note->cells);
    note->kind = kind;
    STORE_RELEASE(history->notes, note);
    if (kind == NOTE_RECEIVERS) list_receivers(body, note->cells);
    return note;
}

static void clear_if_old(Note *note) {
    if (note->is_old) memset(note->cells, 0, note->cell_count * sizeof *note->cells);
    note->is_old = false;
}

uint32_t *history_make_cells(MethodBody *body, int bci, NoteKind kind, size_t bytes) {
    LOCK_SCOPE(&lock);
    Note *note = find_note(body, bci, kind) ?: add_note(body, bci, kind, bytes);
    clear_if_old(note);
    if (kind == NOTE_TRAPS)
        body->history->has_new_traps = true;
    else
        body->history->has_new_counts = true;
    return note->cells;
}

static void forget_dead_receivers(ReceiverCounts *counts) {
    for (int i = 0; i < PROFILED_RECEIVERS; i++) {
        const Class *type = meta_pointer(counts->rows[i].type);
        if (type && type->lifetime->is_dead) counts->rows[i].type = counts->rows[i].count = 0;
    }
}

void history_add_stored(MethodBody *body, int bci, NoteKind kind, const uint32_t *cells, uint32_t cell_count) {
    LOCK_SCOPE(&lock);
    Note *own = find_note(body, bci, kind), *note = own ?: add_note(body, bci, kind, cell_count * sizeof *cells);
    if (kind == NOTE_TRAPS) {
        note->cells[TRAPS_OF_EARLIER_RUNS] = cells[TRAPS_OF_THIS_RUN] | cells[TRAPS_OF_EARLIER_RUNS];
    } else if (!own) {
        memcpy(note->cells, cells, cell_count * sizeof *cells);
        note->is_old = true;
        if (kind == NOTE_RECEIVERS) forget_dead_receivers((ReceiverCounts *)note->cells); /* Since they were found. */
    }
}

bool history_has_counts(const MethodBody *body) {
    HISTORY_FOR_EACH_NOTE(body, note) {
        if (note->kind != NOTE_TRAPS) return true;
    }
    return false;
}

bool history_has_old_counts(const MethodBody *body) {
    HISTORY_FOR_EACH_NOTE(body, note) {
        if (note->is_old) return true;
    }
    return false;
}

void history_discard_stored(const MethodBody *body) {
    LOCK_SCOPE(&lock);
    HISTORY_FOR_EACH_NOTE(body, note) {
        if (note->kind == NOTE_TRAPS) note->cells[TRAPS_OF_EARLIER_RUNS] = 0;
        clear_if_old(note);
    }
}

/* Many threads may take one trap until the code is replaced, and only the first of them takes the lock. */
void history_record_trap(MethodBody *body, int bci, TrapReason reason) {
    const uint32_t *known = history_cells(body, bci, NOTE_TRAPS);
    if (known && LOAD_HINT(known[TRAPS_OF_THIS_RUN]) >> reason & 1) return;
    uint32_t *reasons = history_make_cells(body, bci, NOTE_TRAPS, TRAP_CELLS * sizeof *reasons);
    __atomic_fetch_or(&reasons[TRAPS_OF_THIS_RUN], 1u << reason, RELAXED_COUNT);
}

bool history_has_trapped(const MethodBody *body, int bci, TrapReason reason) {
    const uint32_t *reasons = history_cells(body, bci, NOTE_TRAPS);
    return reasons && (LOAD_HINT(reasons[TRAPS_OF_THIS_RUN]) | reasons[TRAPS_OF_EARLIER_RUNS]) >> reason & 1;
}

uint32_t *history_context_cells(const MethodBody *body, Context context, NoteKind kind, size_t bytes) {
    const CompileHistory *history = TRY(LOAD_ACQUIRE(body->history));
    ContextNote **buckets = TRY(LOAD_ACQUIRE(history->context_notes));
    for (ContextNote *note = LOAD_ACQUIRE(buckets[context % CONTEXT_BUCKETS]); note; note = note->next)
        if (note->context == context && note->kind == kind && note->cell_count == bytes / sizeof *note->cells)
            return note->cells;
    return NULL;
}

uint32_t *history_make_context_cells(MethodBody *body, Context context, NoteKind kind, size_t bytes) {
    LOCK_SCOPE(&lock);
    uint32_t *cells = history_context_cells(body, context, kind, bytes);
    if (cells) return cells;
    Arena *arena = &lifetime_of(body)->arena;
    CompileHistory *history = history_of(body);
    if (!history->context_notes)
        STORE_RELEASE(history->context_notes, ARENA_ARRAY(arena, ContextNote *, CONTEXT_BUCKETS));
    ContextNote **bucket = &history->context_notes[context % CONTEXT_BUCKETS];
    ContextNote *note = arena_allocate(arena, sizeof *note + bytes);
    *note = (ContextNote){*bucket, context, (uint16_t)(bytes / sizeof *note->cells), kind};
    STORE_RELEASE(*bucket, note);
    if (kind == NOTE_RECEIVERS) list_receivers(body, note->cells);
    return note->cells;
}

void history_record_trap_in_context(MethodBody *body, Context context, TrapReason reason) {
    if (history_has_trapped_in_context(body, context, reason)) return;
    __atomic_fetch_or(history_make_context_cells(body, context, NOTE_TRAPS, sizeof(uint32_t)), 1u << reason,
                      RELAXED_COUNT);
}

bool history_has_trapped_in_context(const MethodBody *body, Context context, TrapReason reason) {
    const uint32_t *reasons = history_context_cells(body, context, NOTE_TRAPS, sizeof *reasons);
    return reasons && LOAD_HINT(*reasons) >> reason & 1;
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
