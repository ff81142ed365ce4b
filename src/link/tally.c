/* Counting the classes that come and go, and -verbose:class. */
#include "base/os.h"
#include "link/lifetime.h"

#include <stdio.h>
#include <unistd.h>

bool loading_verbose;

static ClassCounts counts;
static int64_t start_nanos;

ClassCounts class_counts(void) { return (ClassCounts){LOAD_RELAXED(counts.loaded), LOAD_RELAXED(counts.unloaded)}; }

static double uptime_seconds(void) { return (double)(os_nanos() - start_nanos) / 1e9; }

void loading_note_start(void) { start_nanos = os_nanos(); }

void loading_note_loaded(const Class *type, const char *source) {
    __atomic_fetch_add(&counts.loaded, 1, __ATOMIC_RELAXED);
    if (!loading_verbose) return;
    SCRATCH_ARENA(scratch);
    const Object *loader = loader_object(type->loader);
    if (!source) source = loader ? class_external_name(&scratch, object_class(loader)) : "__JVM_DefineClass__";
    dprintf(STDOUT_FILENO, "[%.3fs][info][class,load] %s source: %s\n", uptime_seconds(),
            class_external_name(&scratch, type), source);
}

void loading_note_unloaded(const Class *type) {
    __atomic_fetch_add(&counts.unloaded, 1, __ATOMIC_RELAXED);
    if (!loading_verbose) return;
    SCRATCH_ARENA(scratch);
    dprintf(STDOUT_FILENO, "[%.3fs][info][class,unload] unloading class %s 0x%016x\n", uptime_seconds(),
            class_external_name(&scratch, type), meta_ref(type));
}
