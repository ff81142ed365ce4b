#include "heap/barrier.h"

#include "base/ledger.h"
#include "base/lock.h"
#include "heap/bitmap.h"
#include "heap/elements.h"
#include "heap/satb.h"
#include "heap/sparse_slots.h"
#include "heap/store_alarm.h"
#include "model/hooks.h"
#include "model/well_known.h"

#include <string.h>

#define UNTESTED_BUFFERS 256
#define UNFILTERED_BUFFERS 2048 /* 4 MB. Until so many wait, repeats cost less than the filter's table. */

uint8_t *card_table, has_dirty_cards[REGION_COUNT];
bool barrier_has_satb, barrier_marks_cards = true, barrier_logs_fields;

static SatbLock lock; /* Guards the list and its length. */
static SatbBuffer *handed_over;
static uint32_t backlog;
static bool has_filtered; /* Whether heap.recorded has any bit set. */
static bool was_refused, tests_marks;
bool satb_has_frozen_marks;

void satb_flush(Thread *t) {
    if (!t->satb_buffer) return;
    LOCK_SCOPE(&lock);
    t->satb_buffer->next = handed_over;
    handed_over = t->satb_buffer;
    t->satb_buffer = NULL;
    STORE_ORDERED_BY(lock, backlog, backlog + 1);
    if (backlog == UNTESTED_BUFFERS) STORE_HINT(tests_marks, true);
}

SatbBuffer *satb_take(void) {
    TRY(LOAD_RECHECKED_BY(lock, backlog));
    LOCK_SCOPE(&lock);
    SatbBuffer *buffer = TRY(handed_over);
    handed_over = buffer->next;
    STORE_ORDERED_BY(lock, backlog, backlog - 1);
    return buffer;
}

void satb_discard(void) {
    for (SatbBuffer *buffer; (buffer = satb_take());) os_free(buffer);
    if (has_filtered) regions_clear_table(heap.recorded, sizeof(uint64_t));
    has_filtered = was_refused = tests_marks = satb_has_frozen_marks = false;
}

bool satb_was_refused(void) { return LOAD_ORDERED_BY(safepoint_begin, was_refused); }

/* From now on the barrier records only unmarked objects. So one that is both marked and recorded has been born since.
 */
void satb_freeze_marks(void) {
    satb_discard();
    tests_marks = satb_has_frozen_marks = true;
}

void satb_note_born(Ref first, size_t count) {
    STORE_WHOLE(has_filtered, true);
    bitmap_set_range(heap.recorded, first, count);
}

bool satb_was_marked_at_freeze(Ref ref) {
    return (traits_of(ref) & REGION_MARKING) && bitmap_test(heap.marks, ref) && !bitmap_test(heap.recorded, ref);
}

/* Sets its bit in heap.recorded. True for the first caller with this object. */
static bool satb_record(Ref ref) {
    if (bitmap_test(heap.recorded, ref)) return false;
    if (!LOAD_ORDERED_BY(safepoint_begin, has_filtered)) STORE_ORDERED_BY(safepoint_begin, has_filtered, true);
    return bitmap_set_shared(heap.recorded, ref);
}

/* A loop can record the same objects at a gigabyte a second for as long as the marking has not reached them. */
static bool is_repeat(Ref ref) { return UNLIKELY(LOAD_HINT(backlog) >= UNFILTERED_BUFFERS) && !satb_record(ref); }

/* The marker writes that table all the time, so reading it misses the cache. That pays only if the marker lags. */
static bool is_known_marked(Ref ref) { return LOAD_HINT(tests_marks) && bitmap_test(heap.marks, ref); }

static NOINLINE SatbBuffer *try_new_buffer(void) {
    if (satb_was_refused()) return NULL;
    if (ledger_take(sizeof(SatbBuffer), LINE_OPTIONAL)) return os_allocate(sizeof(SatbBuffer));
    STORE_ORDERED_BY(safepoint_begin, was_refused, true);
    return NULL;
}

void barrier_keep_alive(Ref ref) {
    if (!(traits_of(ref) & REGION_MARKING) || heap.has_final_marks || is_known_marked(ref) || is_repeat(ref)) return;
    Thread *t = current_thread;
    if (!t->satb_buffer) t->satb_buffer = try_new_buffer();
    SatbBuffer *buffer = t->satb_buffer;
    if (UNLIKELY(!buffer)) {
        satb_record(ref);
        return;
    }
    buffer->refs[buffer->count++] = ref;
    if (buffer->count == COUNT_OF(buffer->refs)) satb_flush(t);
}

Ref barrier_read_weak(Ref ref) {
    barrier_keep_alive(ref);
    return awaits_sweep_as_dead(ref) ? 0 : ref;
}

void barrier_before_referent_load(Ref holder, bool keeps_alive) {
    Object *reference = ref_decode(holder);
    if (!reference || object_class(reference)->shape != SHAPE_REFERENCE) return;
    if (heap.has_final_marks || satb_has_frozen_marks) hooks.settle_reference(reference);
    if (keeps_alive) barrier_keep_alive(LOAD_REF(FIELD(reference, Ref, offsets.Reference_referent)));
}

static void note_dirty_region(size_t id) {
    if (!LOAD_ORDERED_BY(safepoint_begin, has_dirty_cards[id]))
        STORE_ORDERED_BY(safepoint_begin, has_dirty_cards[id], true);
}

void barrier_dirty_card(size_t card) {
    STORE_ORDERED_BY(safepoint_begin, card_table[card], CARD_DIRTY);
    note_dirty_region(card / REGION_CARDS);
    static __thread uint32_t counted;
    if ((LOAD_HINT(region_traits[card / REGION_CARDS]) & REGION_OLD) && ++counted % CARDS_PER_REPORT == 0)
        store_alarm_add_cards(CARDS_PER_REPORT);
}

void barrier_after_stores(const Ref *first, size_t count) {
    if (!count) return;
    size_t card = card_of(first), last = card_of(first + count - 1);
    if (card == last) return barrier_after_store(first);
    memset(&card_table[card], CARD_DIRTY, last - card + 1);
    for (size_t id = card / REGION_CARDS; id <= last / REGION_CARDS; id++) note_dirty_region(id);
}

static ALWAYS_INLINE void keep_slot_alive(UNUSED void *context, Ref *slot) { barrier_keep_alive(LOAD_REF(*slot)); }

static ALWAYS_INLINE void add_traits(void *traits, Ref *slot) { *(unsigned *)traits |= traits_of(LOAD_REF(*slot)); }

static ALWAYS_INLINE void copy_without_cards(Ref *to, const Ref *from, size_t count) {
    barrier_log_slots(to, count);
    if (barrier_is_marking()) visit_occupied_slots(to, to + count, keep_slot_alive, NULL);
    WEAK_MEMORY_FENCE(__ATOMIC_RELEASE); /* As in heap_store. */
    elements_copy(to, from, count * sizeof(Ref));
}

void heap_copy_refs(Ref *to, const Ref *from, size_t count) {
    copy_without_cards(to, from, count);
    for (size_t card = card_of(to); count && card <= card_of(to + count - 1); card++)
        barrier_after_store((const Ref *)card_start(card));
}

void heap_copy_many_refs(Ref *to, const Ref *from, size_t count) {
    copy_without_cards(to, from, count);
    for (Ref *end = to + count, *next; to < end && barrier_marks_cards; to = next) {
        size_t card = card_of(to);
        next = MIN(end, (Ref *)card_start(card + 1));
        if (LOAD_ORDERED_BY(safepoint_begin, card_table[card]) == CARD_DIRTY) continue;
        unsigned traits = 0;
        visit_occupied_slots(to, next, add_traits, &traits);
        if (traits & (REGION_YOUNG | REGION_TRACKED)) barrier_dirty_card(card);
    }
}
