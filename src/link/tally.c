/* Counting the classes that come and go. */
#include "base/events.h"
#include "link/lifetime.h"

bool loading_verbose;

static ClassCounts counts;

ClassCounts class_counts(void) { return (ClassCounts){LOAD_HINT(counts.loaded), LOAD_HINT(counts.unloaded)}; }

void loading_note_loaded(const Class *type, const char *source) {
    __atomic_fetch_add(&counts.loaded, 1, RELAXED_COUNT);
    EMIT(CLASS_LOADED, .loaded = {type, source});
}

void loading_note_unloaded(const Class *type) {
    __atomic_fetch_add(&counts.unloaded, 1, RELAXED_COUNT);
    EMIT(CLASS_UNLOADED, .unloaded = {type, NULL});
}
