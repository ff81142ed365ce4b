/* Counting the classes that come and go. */
#include "base/events.h"
#include "link/lifetime.h"

bool loading_verbose;

static ClassCounts counts;

ClassCounts class_counts(void) { return (ClassCounts){LOAD_RELAXED(counts.loaded), LOAD_RELAXED(counts.unloaded)}; }

void loading_note_loaded(const Class *type, const char *source) {
    __atomic_fetch_add(&counts.loaded, 1, __ATOMIC_RELAXED);
    EMIT(CLASS_LOADED, .loaded = {type, source});
}

void loading_note_unloaded(const Class *type) {
    __atomic_fetch_add(&counts.unloaded, 1, __ATOMIC_RELAXED);
    EMIT(CLASS_UNLOADED, .unloaded = {type, NULL});
}
