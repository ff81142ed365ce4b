/* A record is LEB128 numbers: the handlers that were entered, and then for each note its bci, its kind, n and n cells.
 * A receiver's class is given by its fingerprint. */
#include "jit/stored/profiles.h"

#include "cache/records.h"
#include "jit/history.h"
#include "jit/numbers.h"
#include "jit/stored/stored.h"
#include "link/fingerprints.h"
#include "link/origin.h"

typedef enum { PART_TRAPS = 1, PART_COUNTS = 2, PART_NO_MORE = 4 } Part;

static uint64_t key_of(const MethodBody *body, Part part) {
    const Class *holder = body->method->holder;
    uint64_t parts[] = {holder->fingerprint, (uint64_t)(body->method - holder->methods), part};
    return record_key(RECORD_PROFILE, hash_content(0, parts, sizeof parts));
}

static bool is_class_cell(NoteKind kind, uint32_t index) {
    return kind == NOTE_RECEIVERS && index < 2 * PROFILED_RECEIVERS && index % 2 == 0;
}

bool profile_has_stored_counts(const MethodBody *body) {
    HISTORY_FOR_EACH_NOTE(body, note) {
        if (note->kind != NOTE_TRAPS && !note->is_old) return false;
    }
    return stored_serves(body) && !(LOAD_HINT(body->loaded_profile_parts) & PART_NO_MORE) &&
           record_exists(key_of(body, PART_COUNTS));
}

/* The calls of a class that this run lacks count as those of classes for which there was no row. */
static void merge_unknown_receivers(ReceiverCounts *counts) {
    for (int i = 0; i < PROFILED_RECEIVERS; i++) {
        if (counts->rows[i].type) continue;
        counts->others += counts->rows[i].count;
        counts->rows[i].count = 0;
    }
}

static void load(MethodBody *body, Part part) {
    if (body->loaded_profile_parts & (part | PART_NO_MORE)) return;
    STORE_HINT(body->loaded_profile_parts, body->loaded_profile_parts | part);
    SCRATCH_ARENA(scratch);
    Bytes record = record_read(&scratch, key_of(body, part));
    if (!record.data) return;
    const uint8_t *cursor = record.data;
    __atomic_fetch_or(&body->handlers_entered, read_number(&cursor), RELAXED_COUNT);
    while (cursor < record.data + record.length) {
        int bci = (int)read_number(&cursor);
        NoteKind kind = (NoteKind)read_number(&cursor);
        uint32_t count = (uint32_t)read_number(&cursor), *cells = ARENA_ARRAY(&scratch, uint32_t, count);
        for (uint32_t i = 0; i < count; i++) {
            uint64_t number = read_number(&cursor);
            cells[i] = is_class_cell(kind, i) && number ? meta_ref(class_with_fingerprint(number)) : (uint32_t)number;
        }
        if (kind == NOTE_RECEIVERS) merge_unknown_receivers((ReceiverCounts *)cells);
        history_add_stored(body, bci, kind, cells, count);
    }
}

bool profile_load(MethodBody *body, CompileMode mode) {
    if (!stored_serves(body)) return false;
    load(body, PART_TRAPS);
    if (mode != MODE_OPTIMIZED) return false;
    load(body, PART_COUNTS);
    return history_has_old_counts(body);
}

static void store(const MethodBody *body, Part part) {
    if (!class_is_from_file(body->method->holder)) return;
    SCRATCH_ARENA(scratch);
    Numbers out = {0};
    put_number(&scratch, &out, LOAD_HINT(body->handlers_entered));
    HISTORY_FOR_EACH_NOTE(body, note) {
        if ((note->kind == NOTE_TRAPS) != (part == PART_TRAPS)) continue;
        put_number(&scratch, &out, note->bci);
        put_number(&scratch, &out, note->kind);
        put_number(&scratch, &out, note->cell_count);
        for (uint32_t i = 0; i < note->cell_count; i++) {
            uint32_t cell = LOAD_PUBLISHED_BY(receiver_stub, note->cells[i]);
            bool is_class = is_class_cell(note->kind, i) && cell;
            put_number(&scratch, &out, is_class ? ((Class *)meta_pointer(cell))->fingerprint : cell);
        }
    }
    record_write(key_of(body, part), (Bytes){out.items, out.count});
}

/* The counts of a method that has no branch are empty, and still say that it need not be profiled. */
void profile_store(MethodBody *body, CompileMode mode, bool is_outermost) {
    CompileHistory *history = LOAD_ACQUIRE(body->history);
    if (!history || !stored_serves(body) || !records_are_written() || records_are_for_jdk()) return;
    if (__atomic_exchange_n(&history->has_new_traps, false, RELAXED_COUNT)) store(body, PART_TRAPS);
    if (mode != MODE_OPTIMIZED) return;
    bool is_new = is_outermost && body->site_count && !record_exists(key_of(body, PART_COUNTS));
    if (__atomic_exchange_n(&history->has_new_counts, false, RELAXED_COUNT) || is_new) store(body, PART_COUNTS);
}

bool profile_discard_stored(MethodBody *body) {
    if (body->loaded_profile_parts & PART_NO_MORE) return false;
    STORE_HINT(body->loaded_profile_parts, PART_NO_MORE);
    history_discard_stored(body);
    return true;
}
