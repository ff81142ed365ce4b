#include "heap/barrier.h"

#include "base/ledger.h"
#include "base/lock.h"
#include "heap/bitmap.h"
#include "heap/elements.h"
#include "heap/satb.h"

#include <string.h>

#define UNFILTERED_BUFFERS 2048 /* 4 MB. Until so many wait, repeats cost less than the filter's table. */

uint8_t *card_table;
bool barrier_has_satb, barrier_marks_cards = true, barrier_logs_fields;

static SatbLock lock; /* Guards the list and its length. */
static SatbBuffer *handed_over;
static uint32_t backlog;
static bool has_filtered; /* Whether heap.recorded has any bit set. */
static bool was_refused;

void satb_flush(Thread *t) {
    if (!t->satb_buffer) return;
    LOCK_SCOPE(&lock);
    t->satb_buffer->next = handed_over;
    handed_over = t->satb_buffer;
    t->satb_buffer = NULL;
    STORE_RELAXED(backlog, backlog + 1);
}

SatbBuffer *satb_take(void) {
    LOCK_SCOPE(&lock);
    SatbBuffer *buffer = TRY(handed_over);
    handed_over = buffer->next;
    STORE_RELAXED(backlog, backlog - 1);
    return buffer;
}

void satb_discard(void) {
    for (SatbBuffer *buffer; (buffer = satb_take());) os_free(buffer);
    if (has_filtered) regions_clear_table(heap.recorded, sizeof(uint64_t));
    has_filtered = was_refused = false;
}

bool satb_was_refused(void) { return LOAD_RELAXED(was_refused); }

/* True for the first caller with this object. */
static bool record(Ref ref) {
    if (bitmap_test(heap.recorded, ref)) return false;
    if (!LOAD_RELAXED(has_filtered)) STORE_RELAXED(has_filtered, true);
    return bitmap_set_shared(heap.recorded, ref);
}

/* A loop can record the same objects at a gigabyte a second for as long as the marking has not reached them. */
static bool is_repeat(Ref ref) { return UNLIKELY(LOAD_RELAXED(backlog) >= UNFILTERED_BUFFERS) && !record(ref); }

static NOINLINE SatbBuffer *try_new_buffer(void) {
    if (satb_was_refused()) return NULL;
    if (ledger_take(sizeof(SatbBuffer), LINE_OPTIONAL)) return os_allocate(sizeof(SatbBuffer));
    STORE_RELAXED(was_refused, true);
    return NULL;
}

void barrier_keep_alive(Ref ref) {
    if (!(traits_of(ref) & REGION_MARKING) || bitmap_test(heap.marks, ref) || is_repeat(ref)) return;
    Thread *t = current_thread;
    if (!t->satb_buffer) t->satb_buffer = try_new_buffer();
    SatbBuffer *buffer = t->satb_buffer;
    if (UNLIKELY(!buffer)) {
        record(ref);
        return;
    }
    buffer->refs[buffer->count++] = ref;
    if (buffer->count == COUNT_OF(buffer->refs)) satb_flush(t);
}

void barrier_after_stores(const Ref *first, size_t count) {
    if (!count) return;
    size_t card = card_of(first), last = card_of(first + count - 1);
    if (card == last)
        barrier_after_store(first);
    else
        memset(&card_table[card], CARD_DIRTY, last - card + 1);
}

void heap_copy_refs(Ref *to, const Ref *from, size_t count) {
    barrier_log_slots(to, count);
    if (barrier_is_marking())
        for (size_t i = 0; i < count; i++) barrier_keep_alive(LOAD_RELAXED(to[i]));
    elements_copy(to, from, count * sizeof(Ref));
    barrier_after_stores(to, count);
}
