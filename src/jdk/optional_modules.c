#include "jdk/optional_modules.h"

#include "base/console.h"
#include "base/events.h"
#include "base/flags.h"
#include "base/vector.h"
#include "link/errors.h"
#include "link/loading.h"
#include "model/hooks.h"
#include "runtime/calls.h"
#include "runtime/strings.h"

#include <stdlib.h>
#include <string.h>

/* The name is that of an absent module, of one of its packages, or of a class that would look for its services. */
typedef struct {
    const char *name, *module;
    bool is_reported; /* In the module's own row. */
} Absence;

static VECTOR(Absence) absences; /* Sorted by name. */

static int compare_name(const void *name, const void *absence) {
    return strcmp(name, ((const Absence *)absence)->name);
}

static Absence *absence_named(const char *name) {
    return absences.count ? bsearch(name, absences.items, absences.count, sizeof(Absence), compare_name) : NULL;
}

/* Once for each module, and at once, since a framework may well swallow the error that follows. */
void optional_module_require(const char *module, const char *need) {
    Absence *absence = absence_named(module);
    if (!absence || !flags.PrintWarnings || !COMPARE_AND_SET(absence->is_reported, false, true)) return;
    fprintf(console_errors(),
            "Tenure: %s needs the module %s, which this bundle lacks. Make the bundle again with --add-modules %s.\n",
            need, module, module);
}

static void require_for_class(const Absence *absence, const Symbol *class_name) {
    SCRATCH_ARENA(scratch);
    if (absence) optional_module_require(absence->module, name_with_dots(&scratch, class_name));
}

static void notice_missing_class(const Symbol *name) {
    const char *slash = strrchr(name->text, '/');
    if (!slash) return;
    SCRATCH_ARENA(scratch);
    require_for_class(absence_named(arena_format(&scratch, "%.*s", (int)(slash - name->text), name->text)), name);
}

static void notice_loaded_class(const Event *event) {
    if (event->kind != EVENT_CLASS_LOADED || !event->loaded.type->loader->is_privileged) return;
    require_for_class(absence_named(event->loaded.type->name->text), event->loaded.type->name);
}

void optional_modules_watch(char *absent) {
    static EventReader reader = {.read = notice_loaded_class};
    while (absent) {
        char *module = strsep(&absent, "\n"), *name = strsep(&module, " ");
        if (module) VECTOR_PUSH(&absences, ((Absence){.name = name, .module = module}));
    }
    hooks.boot_class_missing = notice_missing_class;
    events_subscribe(&reader);
}

bool optional_module_load(Thread *t, const char *module) {
    optional_module_require(module, "An option or a tool");
    const Class *modules = TRY(boot_class(t, "jdk/internal/module/Modules"));
    return call_bound(t, modules, Modules_loadModule, ARGS(slot_object(TRY(string_from_c(t, module)))), NULL);
}
