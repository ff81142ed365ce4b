#include "inspect/latest_events.h"

#include "base/events.h"
#include "base/os.h"
#include "inspect/plain_text.h"
#include "model/method.h"

#include <inttypes.h>
#include <string.h>

#define KEPT_EVENTS 12
#define TEXT_BYTES 112

/* The text is a copy, since a class may be unloaded. Its last byte stays 0, so a race can only garble it. */
typedef struct {
    int64_t nanos;
    const char *what;
    char text[TEXT_BYTES];
} Entry;

/* Each kind has its own, so that frequent events do not push out rare ones. */
typedef struct {
    uint32_t count;
    Entry entries[KEPT_EVENTS];
} Ring;

static Ring collections, compilations, classes;
static int64_t origin_nanos;

static char *add_entry(Ring *ring, const char *what) {
    Entry *entry = &ring->entries[__atomic_fetch_add(&ring->count, 1, RELAXED_COUNT) % KEPT_EVENTS];
    entry->nanos = os_nanos();
    entry->what = what;
    return entry->text;
}

/* Cheaper than snprintf, which start-up would feel. */
static void add_names(Ring *ring, const char *what, const Class *type, const Method *method) {
    char *text = add_entry(ring, what);
    size_t length = MIN(type->name->length, TEXT_BYTES - 2u);
    memcpy(text, type->name->text, length);
    if (method) {
        text[length++] = '.';
        size_t more = MIN(method->name->length, TEXT_BYTES - 1 - length);
        memcpy(text + length, method->name->text, more);
        length += more;
    }
    text[length] = '\0';
}

static size_t total_kilobytes(const size_t bytes[POOL_COUNT]) { return pools_total(bytes) / KB; }

static void add_pause(const char *what, const CollectionEnded *gc, const size_t bytes[POOL_COUNT]) {
    snprintf(add_entry(&collections, what), TEXT_BYTES, "GC(%u) %s, %s, %zuK in use", gc->id,
             pause_kind_name(gc->pause), gc->cause ? gc_cause_name(gc->cause) : "in a cycle", total_kilobytes(bytes));
}

static void read_event(const Event *event) {
    switch (event->kind) {
    case EVENT_COLLECTION_BEGUN: return add_pause("pause begins", &event->begun, event->begun.before);
    case EVENT_COLLECTION: return add_pause("pause ends", &event->ended, event->ended.after);
    case EVENT_PHASE:
        snprintf(add_entry(&collections, "phase ends"), TEXT_BYTES, "GC(%u) %s", event->phase.id, event->phase.name);
        return;
    case EVENT_HEAP_EXHAUSTED:
        snprintf(add_entry(&collections, "no room"), TEXT_BYTES, "%zu bytes, %s", event->exhausted.requested_bytes,
                 event->exhausted.reason);
        return;
    case EVENT_CLASS_LOADED: return add_names(&classes, "loaded", event->loaded.type, NULL);
    case EVENT_CLASS_UNLOADED: return add_names(&classes, "unloaded", event->unloaded.type, NULL);
    case EVENT_CODE: return add_names(&compilations, event->code.what, event->code.method->holder, event->code.method);
    default: return;
    }
}

void latest_events_start(int64_t start_nanos) {
    static EventReader reader = {.read = read_event};
    origin_nanos = start_nanos;
    events_subscribe(&reader);
}

static void print_ring(FILE *out, const char *subject, const Ring *ring) {
    uint32_t count = LOAD_HINT(ring->count), kept = MIN(count, KEPT_EVENTS);
    fprintf(out, "Latest events of %s (%u of %u):\n", subject, kept, count);
    for (uint32_t i = count - kept; i != count; i++) {
        const Entry *entry = &ring->entries[i % KEPT_EVENTS];
        if (!entry->what) continue;
        int64_t millis = (entry->nanos - origin_nanos) / NANOS_PER_MILLI;
        fprintf(out, "\t%" PRId64 ".%03" PRId64 "s %s: ", millis / 1000, millis % 1000, entry->what);
        plain_text_print(out, entry->text);
        fputc('\n', out);
    }
}

void latest_events_print(FILE *out) {
    print_ring(out, "the collector", &collections);
    print_ring(out, "compiled code", &compilations);
    print_ring(out, "classes", &classes);
}
